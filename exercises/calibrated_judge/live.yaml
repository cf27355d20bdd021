# For `grade live`, which puts a real model in the place of the scripted one. The prompt is yours.
function: [calibrate, measure_bias]
rows: rows
provided: ask_model
verdicts: {PASS: PASS, FAIL: FAIL}
labels: {human: [PASS, FAIL]}
note: Don't copy these figures into calibration.md, which is checked on your own labels.
