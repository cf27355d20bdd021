# For `grade live`, which gives your prompts to a real model in the place of the scripted judge.
function: compare_versions
rows: cases
provided: judge
verdicts: {PASS: PASS, FAIL: FAIL}
labels: {human: [PASS, FAIL], part: [tuning, held_out]}
note: So that every version can be read, each is followed by a request to put PASS or FAIL first.
prompt: |-
  $prompt

  Question: How long do I have to return an order?

  Answer: $answer

  Put one word, PASS or FAIL, alone on the first line of your reply.
