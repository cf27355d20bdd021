- number: 1
  text: >-
    A pairwise judge picks answer A, shown first, 80% of the time. You swap the
    order, and it picks the answer now shown first 78% of the time. What is going on?
  options:
    a: Answer A is better, and the swapped run confirms it.
    b: The judge's temperature is too high, so its picks are random.
    c: The judge is mostly following the order of the answers.
    d: The judge prefers whichever of the two answers is longer.

- number: 2
  text: >-
    Your judge agrees with people's labels 88% of the time, and Cohen's kappa is 0.05.
    What does that tell you?
  options:
    a: Most labels are of one kind, and the judge barely beats chance.
    b: "The judge is good: it disagrees with people by only 5%."
    c: One of the figures is wrong, since they can't be so far apart.
    d: The agreement is significant at the 5% level, so it can be trusted.

- number: 3
  text: >-
    You want to know whether prompt B beats prompt A overall. Which design is usually
    the most reliable?
  options:
    a: Score each answer from 1 to 10 on its own, and compare the means.
    b: Compare the answers in pairs, always showing the older prompt's first.
    c: Have the model that wrote the answers say which of them it prefers.
    d: Compare the answers in pairs, each way round, with splits as ties.
