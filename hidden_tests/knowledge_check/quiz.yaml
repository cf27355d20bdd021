- number: 1
  answer: c
  explanations:
    a: >-
      After the swap, the answer shown first is B. So A wins 80% of one run and
      only 22% of the other. A better answer would win both.
    b: >-
      Random picks would land near 50% in each run. About 80% twice over is a
      steady preference for something.
    c: >-
      A wins 80% when first and 22% when second, so the slot decides. That is
      position bias. Ask in both orders, and count a split as a tie.
    d: >-
      A swap changes neither answer's length. A judge that liked the longer one
      would pick the same answer in both runs.

- number: 2
  answer: a
  explanations:
    a: >-
      Kappa is (0.88 - chance) / (1 - chance), so 0.05 puts chance at 87%. Chance
      is that high only when nearly all labels are the same, and then a judge
      looks good just by giving that label.
    b: >-
      It disagrees on 12% of the cases. Kappa is not an error rate: 1 is perfect,
      and 0 is what guessing would earn.
    c: >-
      They can. If 88 of 100 answers pass, a judge that always says "pass" has
      88% agreement and a kappa of 0.
    d: >-
      Kappa is not a p-value, and a small one is bad news. It says how much of
      the way from chance to perfect agreement the judge has come.

- number: 3
  answer: d
  explanations:
    a: >-
      Scores given one at a time bunch around 7 or 8 and drift from call to call,
      so a small real gain is lost in the noise.
    b: >-
      With a fixed order, any liking for one slot always goes to the same prompt.
      You could not tell position bias from a real win.
    c: >-
      A model tends to favour text in its own style, and this design does nothing
      about the order. Neither bias is measured or cancelled.
    d: >-
      Choosing between two answers is steadier than placing each on a scale.
      Asking both ways round turns a pick that follows the slot into a tie.
