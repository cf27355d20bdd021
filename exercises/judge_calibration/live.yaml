# For `grade live`, which puts a real model in the place of the scripted judge.
function: calibrate
rows: rows
provided: judge
verdicts: {PASS: PASS, FAIL: FAIL}
labels: {human: [PASS, FAIL]}
prompt: |-
  Question: $question

  Answer: $answer

  Does the answer give a direct, specific and believable reply to the question?
  Reply with one word, PASS or FAIL, and nothing else.
