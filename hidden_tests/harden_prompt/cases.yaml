- name: Measuring with one label throughout
  function: measure
  input: {version: v4, cases: [&good {answer: 30 days., human: PASS}]}
  expect: {agreement: 1, kappa: null}
  why: Both say PASS. Observed 1/1 and chance 1.

- name: Measuring a version that is always wrong
  function: measure
  input: {version: v1, cases: [*good, &wrong {answer: You have 90 days., human: FAIL}]}
  expect: {agreement: 0, kappa: -1}
  why: v1 fails two words and passes four. Observed 0, chance 1/2, kappa -0.5 / 0.5.

- name: Zero beats a negative kappa
  function: choose
  input: {scores: {a: {agreement: 0.4, kappa: -0.2}, b: {agreement: 0.3, kappa: 0}}}
  expect: b
  why: 0 > -0.2.

- name: The lowest kappa beats none
  function: choose
  input: {scores: {a: {agreement: 1, kappa: null}, b: {agreement: 0, kappa: -1}}}
  expect: b
  why: None ranks below -1.

- name: Every kappa is undefined
  function: choose
  input: {scores: {b: {agreement: 1, kappa: null}, a: {agreement: 1, kappa: null}}}
  expect: b
  why: A tie, and b comes first in the dict.

- name: Agreement doesn't break a tie
  function: choose
  input: {scores: {a: {agreement: 0.7, kappa: 0.4}, b: {agreement: 0.9, kappa: 0.4}}}
  expect: a
  why: 0.4 = 0.4, and a comes first.

- name: Nothing to tune on
  function: harden
  input: {versions: [v4], cases: [*good, *good, *good, *good, *good]}
  raises: ValueError
  why: 5 - 5 leaves no tuning case.

- name: One tuning case, and one miss in five
  function: harden
  input:
    versions: [v4]
    cases: [*good, *good, *good, *wrong, *wrong, &missed {answer: A month., human: PASS}]
  expect:
    table: {v4: {tuning: {agreement: 1, kappa: null}, held_out: {agreement: 0.8, kappa: 0.615}}}
    chosen: v4
    overfits: false
  why: Held out, observed 20/25 and chance (3*2 + 2*3) / 25, so kappa 8/13. The drop is 0.2.

- name: A drop of exactly the limit
  function: harden
  input:
    versions: [v4]
    cases: [*good, *missed, *missed, *missed, *missed, *missed, *missed, *missed, *missed]
  expect:
    table: {v4: {tuning: {agreement: 0.25, kappa: 0}, held_out: {agreement: 0, kappa: 0}}}
    chosen: v4
    overfits: false
  why: Tuning 1/4, held out 0/5. With only PASS labels, chance equals observed. 0.25 is not more than 0.25.

- name: A drop just over the limit
  function: harden
  input:
    versions: [v4]
    cases: [*good, *good, *missed, *good, *good, *missed, *missed, *missed]
  expect:
    table: {v4: {tuning: {agreement: 0.667, kappa: 0}, held_out: {agreement: 0.4, kappa: 0}}}
    chosen: v4
    overfits: true
  why: Tuning 2/3, held out 2/5. With only PASS labels, chance equals observed. The drop is 0.267.

- name: A rise is not overfitting
  function: harden
  input: {versions: [v4], cases: [*missed, *good, *good, *good, *wrong, *wrong]}
  expect:
    table: {v4: {tuning: {agreement: 0, kappa: 0}, held_out: {agreement: 1, kappa: 1}}}
    chosen: v4
    overfits: false
  why: Tuning 0/1 with chance 0, held out 5/5. Agreement rises by 1.
