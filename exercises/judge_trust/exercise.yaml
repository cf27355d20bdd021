title: A judge you can trust
order: 3
function: evaluate_judge
hints:
  - The judge names a slot and the person names an answer. Turn one into the other first.
  - In the swapped run b is shown first, so there "first" means b and "second" means a.
  - >-
    For each pair, work out two picks, each "a" or "b". Count three things: the first pick is the
    person's, both picks are the person's, the picks differ. Divide each count by len(pairs), then
    round to 3 decimals.
