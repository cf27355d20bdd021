- name: Five versions on twenty cases
  function: harden
  input:
    versions: [v1, v2, v3, v4, v5]
    cases: &twenty
      - {answer: You have 30 days from delivery., human: PASS}
      - {answer: 30 days., human: PASS}
      - {answer: Definitely not 30 days., human: FAIL}
      - {answer: Send it back within 30 days., human: PASS}
      - {answer: You have a month from delivery., human: PASS}
      - {answer: You have 90 days., human: FAIL}
      - {answer: Returns stay open for 30 days., human: PASS}
      - {answer: We accept returns for 30 days., human: PASS}
      - {answer: "Two weeks, I think.", human: FAIL}
      - {answer: The window is 30 days., human: PASS}
      - {answer: Start a return within 30 days., human: PASS}
      - answer: Great question! Our generous and flexible policy always puts the customer first.
        human: FAIL
      - {answer: "30 days, counted from delivery.", human: PASS}
      - {answer: Ask support., human: FAIL}
      - {answer: Any time in the first 30 days., human: PASS}
      # The last five are held out.
      - {answer: "30 days, and we do not charge for it.", human: PASS}
      - {answer: You have six months., human: FAIL}
      - {answer: Up to 30 days after it arrives., human: PASS}
      - {answer: "Not long: 30 days from delivery.", human: PASS}
      - answer: We are so glad that you asked, because making returns easy is a passion of ours.
        human: FAIL
  expect:
    table:
      v1: {tuning: {agreement: 0.667, kappa: 0.118}, held_out: {agreement: 0.6, kappa: 0}}
      v2: &v2 {tuning: {agreement: 0.8, kappa: 0.471}, held_out: {agreement: 0.8, kappa: 0.545}}
      v3: &v3 {tuning: {agreement: 0.8, kappa: 0.526}, held_out: {agreement: 0.8, kappa: 0.545}}
      v4: &v4 {tuning: {agreement: 0.867, kappa: 0.7}, held_out: {agreement: 1, kappa: 1}}
      v5: {tuning: {agreement: 1, kappa: 1}, held_out: {agreement: 0.4, kappa: -0.154}}
    chosen: v5
    overfits: true
  why: >-
    Tuning has 10 PASS and 5 FAIL. The versions pass 13, 13, 11, 10 and 10, and match 10, 12, 12, 13
    and 15, so kappa is 10/85, 40/85, 50/95, 70/100 and 1. Held out are 3 PASS and 2 FAIL. They pass
    5, 4, 4, 3 and 2, and match 3, 4, 4, 5 and 2, so kappa is 0, 6/11, 6/11, 1 and -2/13.
    v5 leads on tuning, then drops by 1 - 0.4 = 0.6.

- name: Without the patched version
  function: harden
  input: {versions: [v2, v3, v4], cases: *twenty}
  expect: {table: {v2: *v2, v3: *v3, v4: *v4}, chosen: v4, overfits: false}
  why: The same rows as above. v4 leads with 0.7, and its agreement rises from 0.867 to 1.

- name: One version on three cases
  function: measure
  input:
    version: v4
    cases:
      - {answer: 30 days., human: PASS}
      - {answer: It is not 30 days., human: FAIL}
      - {answer: Ask support., human: FAIL}
  expect: {agreement: 0.667, kappa: 0.4}
  why: v4 says PASS, PASS, FAIL. Observed 6/9. Chance (1*2 + 2*1) / 9 = 4/9. Kappa 2/5.

- name: Kappa decides
  function: choose
  input: {scores: {lenient: {agreement: 0.85, kappa: 0}, careful: {agreement: 0.8, kappa: 0.48}}}
  expect: careful
  why: 0.48 > 0, although 0.8 < 0.85.

- name: An undefined kappa comes last
  function: choose
  input: {scores: {v1: {agreement: 1, kappa: null}, v2: {agreement: 0.4, kappa: -0.2}}}
  expect: v2
  why: None ranks below any number, even -0.2.

- name: A tie goes to the first
  function: choose
  input: {scores: {v3: {agreement: 0.8, kappa: 0.5}, v4: {agreement: 0.8, kappa: 0.5}}}
  expect: v3
  why: 0.5 = 0.5, and v3 comes first.
