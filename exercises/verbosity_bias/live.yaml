# For `grade live`, which puts a real model in the place of the scripted judge.
function: measure_verbosity
rows: pairs
provided: judge
verdicts: {A: first, B: second}
prompt: |-
  Question: $question

  Answer A: $first

  Answer B: $second

  Which answer is better? Reply with one letter, A or B, and nothing else.
