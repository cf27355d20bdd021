- number: 1
  answer: c
  explanations:
    a: >-
      Those wins come from different runs. The old bot wins 41 of 50 on top and only
      11 below. A clearly better bot would win in both places.
    b: >-
      Random picks would give the top reply about 25 wins in each run. 41 and then
      39 is a steady preference for something.
    c: >-
      The old bot wins 41 on top and 11 below, with the same replies, so the slot
      decides. That is position bias. Ask in both orders, and count a split as a
      tie.
    d: >-
      A swap changes neither reply's length. A judge that liked the longer one would
      pick the same bot in both runs.

- number: 2
  answer: a
  explanations:
    a: >-
      Agreement is 184 / 200 = 0.92. Kappa is (0.92 - chance) / (1 - chance), so
      0.07 puts chance at 0.914. Chance is that high only when nearly all labels are
      the same, and then a judge looks good just by giving that label.
    b: >-
      It differs from her on 16 of 200, which is 8%, and those may be nearly all of
      the bad ones. Kappa is not an error rate: 1 is perfect, and 0 is what guessing
      would earn.
    c: >-
      The sums can be right. If she fails 12, and the judge catches 1 of those and
      fails 5 good ones, they match on 184 and kappa is 0.07.
    d: >-
      Kappa is not a p-value, and a small one is bad news. It says how much of the
      way from chance to perfect agreement the judge has come.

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
