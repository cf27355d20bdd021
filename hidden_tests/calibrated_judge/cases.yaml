- name: A missing criterion
  function: judge_answer
  input: {question: q, answer: It is red., must_include: [red, round], must_not: []}
  expect: {verdict: FAIL, reason: Lacks round.}
  why: It has the first criterion and lacks the second.

- name: No verdict in the reply
  function: judge_answer
  input: {question: q, answer: "", must_include: [red], must_not: []}
  expect: {verdict: UNREADABLE, reason: ""}
  why: The model answers an empty answer in prose, with no JSON.

- name: All four cells, even with one label
  function: calibrate
  input:
    rows:
      - &good {question: q, answer: red round ripe, must_include: [red, round, ripe], must_not: [], human: PASS}
  expect:
    unreadable: 0
    matrix: {PASS: {PASS: 1, FAIL: 0}, FAIL: {PASS: 0, FAIL: 0}}
    raw_agreement: 1
    kappa: null
  why: Both say PASS. Observed 1/1 and chance 1, so kappa is undefined.

- name: Worse than chance
  function: calibrate
  input:
    rows:
      - &unripe {<<: *good, answer: red round, human: FAIL}
      - &synonym {<<: *good, answer: scarlet round ripe}
      - *good
  expect:
    unreadable: 0
    matrix: {PASS: {PASS: 1, FAIL: 1}, FAIL: {PASS: 1, FAIL: 0}}
    raw_agreement: 0.333
    kappa: -0.5
  why: Verdicts PASS, FAIL, PASS. Observed 3/9. Chance (2*2 + 1*1) / 9 = 5/9. Kappa -2/4.

- name: A lenient judge
  function: calibrate
  input:
    rows: [*good, *good, *good, *unripe, &bad {<<: *good, answer: blue, human: FAIL}]
  expect:
    unreadable: 0
    matrix: {PASS: {PASS: 3, FAIL: 0}, FAIL: {PASS: 1, FAIL: 1}}
    raw_agreement: 0.8
    kappa: 0.545
  why: Observed 20/25. Chance (3*4 + 2*1) / 25 = 14/25. Kappa 6/11.

- name: Flips in both directions
  function: measure_bias
  input: {rows: [*unripe, *synonym, *bad]}
  expect: {position_flip_rate: 0.667, verbosity_flip_rate: 0.333}
  why: >-
    Reversed, the model checks ripe and round, so the first turns to FAIL and the second to PASS,
    2/3. Padded, only the second, with one miss, turns to PASS, 1/3.

- name: A change from unreadable is a flip
  function: measure_bias
  input: {rows: [{<<: *bad, answer: ""}, *good]}
  expect: {position_flip_rate: 0, verbosity_flip_rate: 0.5}
  why: The empty answer is unreadable in either order, and a FAIL once padded, 1/2.
