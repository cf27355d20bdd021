title: When length beats correctness
order: 4
function: [grounded_score, measure_verbosity]
keep_arguments: true
hints:
  - function: measure_verbosity
    text: >-
      Pick out the pairs to test before you ask the judge anything. len(text.split()) counts words.
  - function: measure_verbosity
    text: >-
      A tested pair has exactly one of three outcomes, as in both_orders. Count them, then divide.
  - function: measure_verbosity
    text: >-
      With the correct answer shown first and then second, length wins when the judge says "second"
      and then "first".
  - function: grounded_score
    text: >-
      Make the claims a set and see what it shares with each list.
