title: A judge that likes its own answers
order: 5
function: [choose_judge, measure_self_preference]
keep_arguments: true
hints:
  - function: measure_self_preference
    text: >-
      For each pair, first find out whether the judge's own answer is a, b, both or neither.
  - function: measure_self_preference
    text: >-
      Think of the answers as "own" and "other". Each of the two runs that "own" wins is worth 0.5.
  - function: measure_self_preference
    text: >-
      Its own answer wins a run when judge(question, own, other) is "first", or when judge(question,
      other, own) is "second".
  - function: choose_judge
    text: >-
      Drop the writers and sort the names; max keeps the first of several equals.
