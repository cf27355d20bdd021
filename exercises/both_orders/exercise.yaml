title: Ask in both orders
order: 2
function: [verdict, compare_orders]
keep_arguments: true
hints:
  - function: verdict
    text: >-
      The judge names a slot. After each run, ask yourself which answer was in that slot.
  - function: [verdict, compare_orders]
    text: >-
      If the judge says the same word in both runs, it has picked two different answers.
  - function: verdict
    text: >-
      "first" then "second" is a win for a, "second" then "first" is a win for b, and the rest are
      ties.
  - function: compare_orders
    text: >-
      Every flip is a tie, so the flip rate is the ties divided by len(pairs).
