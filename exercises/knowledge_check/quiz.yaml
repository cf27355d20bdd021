- number: 1
  text: >-
    A judge compares two bots' replies to 50 complaints. With the old bot's reply on
    top, the old bot wins 41. You run the same pairs again with the new bot's reply on
    top, and the new bot wins 39. What best explains this?
  options:
    a: The old bot is clearly better, since 41 wins beat 39.
    b: The judge's temperature is too high, so its picks are random.
    c: The judge mostly picks whichever reply is on top.
    d: The judge prefers whichever of the two replies is longer.

- number: 2
  text: >-
    A colleague labels 200 product descriptions PASS or FAIL. A judge gives the same
    verdict on 184 of them, yet kappa comes out at 0.07. What should you tell her?
  options:
    a: Nearly all got one label, and the judge does little better than luck.
    b: The judge is ready to use, since it errs on only 7% of them.
    c: "There is a slip in the sums: so many matches must give a high kappa."
    d: The matches have only a 7% chance of being luck, so it can be trusted.

- number: 3
  text: >-
    You want to know whether prompt B beats prompt A overall. Which design is usually
    the most reliable?
  options:
    a: Score each answer from 1 to 10 on its own, and compare the means.
    b: Compare the answers in pairs, always showing the older prompt's first.
    c: Have the model that wrote the answers say which of them it prefers.
    d: Compare the answers in pairs, each way round, with splits as ties.
