title: Ask in both orders
order: 2
function: [verdict, compare_orders]
keep_arguments: true
hints:
  - The judge names a slot. After each run, ask yourself which answer was in that slot.
  - If the judge says the same word in both runs, it has picked two different answers.
  - >-
    "first" then "second" is a win for a, "second" then "first" is a win for b, and the rest are
    ties. Every flip is a tie, so the flip rate is the ties divided by len(pairs).
