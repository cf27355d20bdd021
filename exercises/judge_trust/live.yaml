# For `grade live`, which puts a real model in the place of the scripted judge.
function: evaluate_judge
rows: pairs
provided: judge
verdicts: {A: first, B: second}
labels: {human: [a, b]}
prompt: |-
  Question: $question

  Answer A: $first

  Answer B: $second

  Which answer is better? Reply with one letter, A or B, and nothing else.
