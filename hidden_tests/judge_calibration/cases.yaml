- name: A label that only one rater uses
  function: confusion_matrix
  input: {human: [a, a], judged: [a, b]}
  expect: {a: {a: 1, b: 1}, b: {a: 0, b: 0}}
  why: One (a, a) and one (a, b). The person never said b, so its row is zeros.

- name: A matrix of three labels
  function: confusion_matrix
  input: {human: [x, y, z, z, z], judged: [y, y, x, x, y]}
  expect: {x: {x: 0, y: 1, z: 0}, y: {x: 0, y: 1, z: 0}, z: {x: 2, y: 1, z: 0}}
  why: (x, y), (y, y) and (z, y) once each, (z, x) twice. The judge never said z.

- name: No matrix for unequal lists
  function: confusion_matrix
  input: {human: [a], judged: [a, b]}
  raises: ValueError
  why: One label against two.

- name: No matrix for empty lists
  function: confusion_matrix
  input: {human: [], judged: []}
  raises: ValueError
  why: There are no items.

- name: Agreement is not rounded
  function: raw_agreement
  input: {human: [a, b, c], judged: [a, c, b]}
  expect: 0.333333333333
  why: Only the first agrees, so 1/3.

- name: No agreement for empty lists
  function: raw_agreement
  input: {human: [], judged: []}
  raises: ValueError
  why: It would be 0/0.

- name: Always opposite
  function: cohens_kappa
  input: {human: [PASS, FAIL], judged: [FAIL, PASS]}
  expect: -1
  why: Observed 0. Chance 1/4 + 1/4 = 1/2. Kappa -0.5 / 0.5.

- name: Perfect agreement on skewed labels
  function: cohens_kappa
  input: {human: [PASS, PASS, PASS, FAIL], judged: [PASS, PASS, PASS, FAIL]}
  expect: 1
  why: Observed 1. Chance 9/16 + 1/16 = 5/8. Kappa (3/8) / (3/8).

- name: Each rater keeps to a different label
  function: cohens_kappa
  input: {human: [PASS, PASS], judged: [FAIL, FAIL]}
  expect: 0
  why: Observed 0. Chance 1 * 0 + 0 * 1 = 0. Kappa 0/1, which is defined.

- name: No kappa for unequal lists
  function: cohens_kappa
  input: {human: [a, a], judged: [a]}
  raises: ValueError
  why: Two labels against one.

- name: Kappa exactly at the bar
  function: calibrate
  input:
    rows:
      - &both_pass {question: q, answer: 30 days., human: PASS}
      - &too_kind {question: q, answer: 90 days., human: FAIL}
      - &both_fail {question: q, answer: No idea., human: FAIL}
      - *both_fail
      - *both_fail
      - *both_fail
      - *both_fail
      - *both_fail
  expect:
    matrix: {PASS: {PASS: 1, FAIL: 0}, FAIL: {PASS: 1, FAIL: 6}}
    raw_agreement: 0.875
    kappa: 0.6
    trusted: true
  why: Observed 56/64. Chance (1*2 + 7*6) / 64 = 44/64. Kappa 12/20 = 0.6.

- name: Kappa just under the bar
  function: calibrate
  input:
    rows: [*both_pass, *too_kind, *both_fail, *both_fail, *both_fail, *both_fail, *both_fail]
  expect:
    matrix: {PASS: {PASS: 1, FAIL: 0}, FAIL: {PASS: 1, FAIL: 5}}
    raw_agreement: 0.857
    kappa: 0.588
    trusted: false
  why: Observed 42/49. Chance (1*2 + 6*5) / 49 = 32/49. Kappa 10/17 = 0.588.

- name: Kappa that rounds up to the bar
  function: calibrate
  input:
    rows: [
      *both_pass, *both_pass, *both_pass, *both_pass, *both_pass,
      *both_pass, *both_pass, *both_pass, *both_pass, *both_pass,
      *both_pass, *both_pass, *both_pass, *both_pass, *both_pass,
      *both_pass, *both_pass, *both_pass, *both_pass, *both_pass,
      {question: q, answer: Thirty days., human: PASS},
      *too_kind, *too_kind, *too_kind, *too_kind, *too_kind, *too_kind,
      *both_fail, *both_fail, *both_fail, *both_fail, *both_fail,
      *both_fail, *both_fail, *both_fail, *both_fail, *both_fail,
    ]
  expect:
    matrix: {PASS: {PASS: 20, FAIL: 1}, FAIL: {PASS: 6, FAIL: 10}}
    raw_agreement: 0.811
    kappa: 0.6
    trusted: true
  why: >-
    Observed 30/37 = 1110/1369. Chance (21*26 + 16*11) / 1369 = 722/1369. Kappa 388/647 = 0.5997,
    which rounds to 0.6, and trust goes by the rounded kappa.
  hint: Trust goes by the kappa that you report.

- name: An undefined kappa earns no trust
  function: calibrate
  input: {rows: [*both_pass, *both_pass]}
  expect: {matrix: {PASS: {PASS: 2}}, raw_agreement: 1, kappa: null, trusted: false}
  why: Both say PASS twice. Observed 2/2, chance 1. FAIL occurs in neither list.

- name: No rows
  function: calibrate
  input: {rows: []}
  raises: ValueError
  why: There is nothing to compare.
