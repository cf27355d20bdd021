# Learners' histories are kept by id. Change a card's id only if it becomes another question.

- id: four-graders
  after: code_graders
  front: Name the four kinds of grader, from cheapest to dearest.
  back: >
    Exact, programmatic, rubric, LLM judge. Take the cheapest that can tell right from wrong.

- id: substring-check
  after: code_graders
  front: A test looks for "30 days" in the answer. What wrong answer passes it?
  back: >
    "It is not 30 days." A substring check sees words and misses meaning.

- id: grader-for-sql
  after: code_graders
  front: Many SQL queries return the right rows. Which kind of grader fits?
  back: A programmatic one. Run the query and compare the rows.

- id: when-a-judge
  after: code_graders
  front: When is an LLM judge worth its cost?
  back: >
    When the output is open-ended, must be read for meaning, and there is too much for people to
    read.

- id: pairwise-use
  after: both_orders
  front: Which design best tells whether a new prompt beats the old one?
  back: Pairwise judging, in both orders, with a split counted as a tie.

- id: pairwise-failure
  after: both_orders
  front: How does pairwise judging fail?
  back: It favours a slot, and it names a winner even when both answers are bad.

- id: pointwise-failure
  after: both_orders
  front: How does pointwise judging fail?
  back: >
    With nothing to compare against, its bar drifts or sits too low. It also misses small gains
    between two answers that pass.

- id: position-test
  after: both_orders
  front: How do you test a judge for position bias?
  back: >
    Judge each pair twice, swapped. The share of pairs whose winner changes is the flip rate.

- id: wrong-twice
  after: both_orders
  front: A judge picks the worse answer in both orders. Is that a flip?
  back: No. It is consistent, and wrong. Only labels from people show that.

- id: verbosity-test
  after: verbosity_bias
  front: How do you test a judge for verbosity bias?
  back: >
    Pair a short, right answer with a long, worse one. Count how often the long one wins in both
    orders.

- id: swap-and-length
  after: verbosity_bias
  front: Why doesn't asking in both orders cure verbosity bias?
  back: The longer answer is longer in either slot.

- id: verbosity-fix
  after: verbosity_bias
  front: What should criteria reward, so that padding earns nothing?
  back: Only claims that are correct and backed by the source, each counted once.

- id: self-preference-gap
  after: self_preference
  front: >
    A judge picks its own model's answers 70% of the time, and people pick them 55% of the time.
    How large is its self-preference?
  back: 0.15, the gap. The other 0.55 was earned.

- id: self-preference-fix
  after: self_preference
  front: What is the simplest defence against self-preference?
  back: Use a judge whose model wrote none of the answers.

- id: binary-verdict
  after: structured_verdict
  front: Why ask for PASS or FAIL with a critique, instead of a score from 1 to 10?
  back: >
    Fine scales add noise and match people less well. A critique can be checked, and says what
    to mend.

- id: critique-shadowing
  after: structured_verdict
  front: What is critique shadowing?
  back: >
    An expert first writes verdicts with reasons. You then revise the judge until its critiques
    match theirs.

- id: unreadable-reply
  after: structured_verdict
  front: A judge's reply is cut off before its verdict. What do you record?
  back: Unreadable. PASS or FAIL would be a guess.

- id: label-first
  after: judge_calibration
  front: Why label the cases before you run the judge?
  back: Its verdicts would sway yours, and inflate the agreement.

- id: kappa-formula
  after: judge_calibration
  front: What is the formula of Cohen's kappa?
  back: >
    (observed - chance) / (1 - chance), where observed is the raw agreement.

- id: chance-agreement
  after: judge_calibration
  front: You pass 80% of the answers, and the judge passes 50%. What is the agreement by chance?
  back: 0.8 x 0.5 + 0.2 x 0.5 = 0.5. Both say PASS, or both say FAIL.

- id: always-pass
  after: judge_calibration
  front: >
    Your labels are 17 PASS and 3 FAIL. What do you measure for a judge that always says PASS?
  back: Raw agreement 0.85, and kappa 0. On skewed labels, agreeing is easy.

- id: confusion-matrix
  after: judge_calibration
  front: What does a confusion matrix show that one figure hides?
  back: Which way the judge errs. It may pass bad answers, or fail good ones.

- id: three-changes
  after: harden_prompt
  front: Which three changes harden a judge's prompt?
  back: >
    PASS or FAIL with a critique; your must-include and must-not criteria; an order to ignore
    length and style. Try one at a time.

- id: held-out
  after: harden_prompt
  front: Why hold out some labelled cases while you tune a prompt?
  back: To catch overfitting. Only cases that played no part in the choice can test it.

- id: disagreement
  after: harden_prompt
  front: The judge disagrees with your label. What are the three suspects?
  back: The judge, your label, and a vague guideline. Read the case to find out.

- id: pin-the-setup
  after: calibrated_judge
  front: A calibration holds for one setup. Which three things do you pin?
  back: The model, the temperature and the prompt's version.

- id: report-with-score
  after: calibrated_judge
  front: What do you report beside a judge's score?
  back: >
    Its raw agreement and kappa against people's labels, and the kind of cases that they were
    measured on.

- id: lower-bound
  after: judge_by_topic
  front: On one topic, a judge agrees with you on 3 rows out of 3. Can it be trusted there?
  back: Not yet. The true share could be as low as 0.44. Label more rows, and go by the lower bound.
