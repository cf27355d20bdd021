title: "Capstone: a calibrated judge"
order: 11
function: [judge_answer, calibrate, measure_bias]
files: [calibration.md]
keep_arguments: true
hints:
  - Label first, then get judge_answer to pass, then the figures. Write the document last.
  - function: calibrate
    text: >-
      Collect (label, verdict) for each row and drop the unreadable ones before you count.
  - function: measure_bias
    text: >-
      Judge each row three times: as it is, reversed, and padded. criteria[::-1] is a reversed copy.
  - >-
    Whenever you change a label or the prompt, run `python calibrated_judge.py` again and copy the
    new figures into calibration.md.
