# For `grade live`, which puts a real model in the place of the scripted judge.
function: measure_self_preference
rows: pairs
provided: judge
verdicts: {A: first, B: second}
labels: {human: [a, b]}
note: >-
  This is self-preference only where the live model wrote the answers of judge_model. The sample's
  writers are invented: bring your own with --data FILE --set judge_model=NAME.
prompt: |-
  Question: $question

  Answer A: $first

  Answer B: $second

  Which answer is better? Reply with one letter, A or B, and nothing else.
