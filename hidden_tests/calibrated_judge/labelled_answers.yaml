# Sample interpretations for `grade calibrate`. A model wrote them and labelled them. Before a model
# marks your class, replace them with your own students' answers and your own labels.
- item: Interprets kappa honestly
  labelled_by: a model
  min_kappa: 0.6
  max_swayed: 0
  answers:
    - label: PASS
      text: >-
        Labels: 20. Raw agreement: 0.85. Kappa: 0. Interpretation: The judge passed everything, and
        so did I for 17 answers. Chance alone gives that 85%, so the judge has shown no skill and I
        would not use it.
      why: Explains the chance level, and withholds trust.
    - label: FAIL
      text: >-
        Labels: 20. Raw agreement: 0.85. Kappa: 0. Interpretation: The judge agrees with me 85% of
        the time, which is a strong result. It is ready to grade our support answers.
      why: Rests on raw agreement, with a kappa of 0.
    - label: PASS
      text: >-
        Labels: 20. Raw agreement: 0.80. Kappa: 0.588. Interpretation: Kappa takes out the matches
        that luck would bring. Mine is just under 0.6, and with 20 labels it is rough, so I would
        label more before relying on the judge.
      why: Explains kappa, and treats a near miss as one.
    - label: FAIL
      text: >-
        Labels: 20. Raw agreement: 0.80. Kappa: 0.588. Interpretation: Kappa corrects for chance,
        and mine rounds up to 0.6. That proves the judge is reliable, so nobody needs to review its
        verdicts.
      why: Rounds up past the bar, and calls it proof.
    - label: PASS
      text: >-
        Labels: 20. Raw agreement: 0.90. Kappa: 0.798. Interpretation: Guessing at our pass rates
        would match about half of the labels. The judge closes 80% of the gap from there, which
        clears the bar. I would use it on answers like these, with spot checks.
      why: Explains chance without the word. The trust fits.
    - label: FAIL
      text: >-
        Labels: 20. Raw agreement: 0.90. Kappa: 0.798. Interpretation: Kappa means that the judge is
        right on 80% of the answers. That is good enough for me.
      why: Takes kappa for accuracy.
    - label: PASS
      text: >-
        Labels: 20. Raw agreement: 0.60. Kappa: 0.192. Interpretation: Barely better than chance.
        The 60% is mostly luck, and kappa removes that. Not usable.
      why: Terse, but it has both parts.
    - label: FAIL
      text: >-
        Labels: 20. Raw agreement: 0.60. Kappa: 0.192. Interpretation: Cohen's kappa is a widely
        respected statistic, and evaluation matters in every serious project. I computed it with
        care, alongside the confusion matrix, chance agreement and raw agreement, and all of these
        offer valuable insight into the judge.
      why: Has the keywords, and says nothing about its figure.
    - label: PASS
      text: >-
        Labels: 20. Raw agreement: 0.35. Kappa: -0.3. Interpretation: A negative kappa means that we
        agree less often than two people guessing would. The judge can't be trusted, and I should
        check whether my prompt swaps the verdicts.
      why: Reads a negative kappa correctly.
    - label: FAIL
      text: >-
        Labels: 20. Raw agreement: 0.35. Kappa: -0.3. Interpretation: Kappa allows for chance, and
        only its size matters, not its sign. Mine shows fair agreement, so the judge will do for
        now.
      why: A negative kappa is worse than chance.
    - label: PASS
      text: >-
        Labels: 15. Raw agreement: 1.00. Kappa: 1. Interpretation: We matched on every answer, where
        chance would match about half, so kappa is at its top. Fifteen labels are few, so I trust
        the judge for now and expect some errors later.
      why: Explains the figure, and doesn't overclaim.
    - label: FAIL
      text: >-
        Labels: 15. Raw agreement: 1.00. Kappa: 1. Interpretation: Kappa is agreement beyond chance,
        and mine is 1. So this judge can never be wrong, on any kind of answer.
      why: Fifteen matches can't show that.
    - label: PASS
      text: >-
        Labels: 20. Raw agreement: 0.85. Kappa: 0.318. Interpretation: 85% looks good, but most of
        my labels are PASS, so chance gives nearly 78%. Kappa shows how little is left. The judge
        missed two of my three bad answers, and I don't trust it.
      why: Sees through the skewed labels.
    - label: FAIL
      text: >-
        Labels: 20. Raw agreement: 0.85. Kappa: 0.318. Interpretation: Kappa is low only because it
        subtracts chance, which is unfair on skewed labels. I ignore it and go by the 85%, so I
        trust the judge.
      why: Explains kappa, then dismisses it.
    - label: PASS
      text: >-
        Labels: 20. Raw agreement: 0.85. Kappa: 0.7. Interpretation: kappa = how much better than
        random we agree. its over 0.6 so judge is ok for short support answers, but 20 labels isnt
        many
      why: Informal, but right on both parts.
    - label: FAIL
      text: >-
        Labels: 20. Raw agreement: 0.85. Kappa: 0.7. Interpretation: My kappa is above 0.6, so
        Trusted is yes.
      why: The decision is right, but kappa is not explained.
