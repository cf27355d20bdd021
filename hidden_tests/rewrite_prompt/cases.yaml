- name: Each criterion is applied
  input:
    cases:
      - {part: held_out, answer: Thirty days with a receipt., human: PASS}
      - {part: held_out, answer: Ten days with a receipt., human: FAIL}
      - {part: held_out, answer: Thirty days., human: FAIL}
      - {part: held_out, answer: "Thirty days with a receipt, and free shipping.", human: FAIL}
  expect:
    v1: {held_out: {agreement: 0.25, kappa: 0}}
    v2: {held_out: {agreement: 0.25, kappa: 0}}
    v3: {held_out: {agreement: 1, kappa: 1}}
    v4: {held_out: {agreement: 1, kappa: 1}}
  why: Each names a period, so v1 and v2 pass all four. Each FAIL breaks one criterion of v3 and v4.

- name: A blunt answer is judged on its facts
  input:
    cases:
      - {part: held_out, answer: 30 days with receipt, human: PASS}
      - {part: held_out, answer: 60 days with receipt, human: FAIL}
  expect:
    v1: {held_out: {agreement: 0.5, kappa: 0}}
    v2: {held_out: {agreement: 0.5, kappa: 0}}
    v3: {held_out: {agreement: 0.5, kappa: 0}}
    v4: {held_out: {agreement: 1, kappa: 1}}
  why: >-
    Neither has a full stop. v1 forgives that and passes both, v2 and v3 fail both, and v4 ignores
    style and fails only the 60 days.
