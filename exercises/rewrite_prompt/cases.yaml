- name: Each change wins one more answer
  hint: >-
    This passes once V2, V3 and V4 are written. Take them in turn: `python rewrite_prompt.py`, in the
    exercise's folder, shows what the judge understood of each.
  input:
    cases:
      - {part: tuning, answer: "30 days, with the receipt.", human: PASS}
      - {part: tuning, answer: Ask in the shop., human: FAIL}
      - {part: tuning, answer: "60 days, with the receipt.", human: FAIL}
      - part: tuning
        answer: >-
          We are so glad that you asked, because we know that life gets busy, and that is why we
          give all our customers a whole year.
        human: FAIL
  expect:
    v1: {tuning: {agreement: 0.25, kappa: 0}}
    v2: {tuning: {agreement: 0.5, kappa: 0.2}}
    v3: {tuning: {agreement: 0.75, kappa: 0.5}}
    v4: {tuning: {agreement: 1, kappa: 1}}
  why: >-
    v1 passes all four. v2 fails the answer that names no time, v3 also the 60 days, and v4 also the
    long one. Chance is 4/16, 6/16, 8/16 and 10/16, so kappa is 0, 2/10, 4/8 and 1.
