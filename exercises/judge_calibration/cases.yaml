- name: Twenty support answers, 17 of them good
  function: calibrate
  input:
    rows:
      - {question: &returns "How long do I have to return an order?", answer: 30 days from delivery., human: PASS}
      - {question: *returns, answer: Send it back within 30 days., human: PASS}
      - {question: *returns, answer: "You have 30 days, with a receipt.", human: PASS}
      - {question: *returns, answer: Returns close 30 days after it arrives., human: PASS}
      - {question: *returns, answer: Definitely not 30 days., human: FAIL}
      - {question: &shipping "How much is shipping?", answer: A flat $4., human: PASS}
      - {question: *shipping, answer: "It costs $4, and is free over $50.", human: PASS}
      - {question: *shipping, answer: Orders under $50 pay $4., human: PASS}
      - {question: *shipping, answer: $4 unless you spend over $50., human: PASS}
      - {question: *shipping, answer: Somewhere between $0 and $400., human: FAIL}
      - {question: &link "How long does a reset link work?", answer: For 24 hours., human: PASS}
      - {question: *link, answer: It expires after 24 hours., human: PASS}
      - {question: *link, answer: Use it within 1 day., human: PASS}
      - {question: *link, answer: "24 hours, then ask for a new one.", human: PASS}
      - {question: *link, answer: You have 24 hours to click it., human: PASS}
      - {question: &hours "When is support open?", answer: Weekdays from 9 to 5., human: PASS}
      - {question: *hours, answer: "Monday to Friday, 9am to 5pm.", human: PASS}
      - {question: *hours, answer: From 9 until 5 on working days., human: PASS}
      - {question: *hours, answer: 9 to 5 except at weekends., human: PASS}
      - question: *hours
        answer: Great question! Our friendly team cares deeply about you and always loves to hear from you.
        human: FAIL
  expect:
    matrix: {PASS: {PASS: 17, FAIL: 0}, FAIL: {PASS: 3, FAIL: 0}}
    raw_agreement: 0.85
    kappa: 0
    trusted: false
  why: >-
    19 answers hold a digit and the last is long, so the judge passes all 20. Observed 17/20.
    Chance 0.85 * 1 + 0.15 * 0 = 0.85. Kappa 0 / 0.15 = 0.

- name: A judge that earns trust
  function: calibrate
  input:
    rows:
      - {question: *returns, answer: 30 days., human: PASS}
      - {question: *shipping, answer: $4., human: PASS}
      - {question: *link, answer: 24 hours., human: PASS}
      - {question: *returns, answer: Thirty days., human: PASS}
      - {question: *shipping, answer: No idea., human: FAIL}
      - {question: *link, answer: For ever., human: FAIL}
  expect:
    matrix: {PASS: {PASS: 3, FAIL: 1}, FAIL: {PASS: 0, FAIL: 2}}
    raw_agreement: 0.833
    kappa: 0.667
    trusted: true
  why: >-
    The judge passes the three with digits. Observed 5/6. Chance 4/6 * 3/6 + 2/6 * 3/6 = 1/2.
    Kappa (5/6 - 1/2) / (1/2) = 2/3.

- name: A judge that is mostly wrong
  function: calibrate
  input:
    rows:
      - {question: *returns, answer: 30 days., human: PASS}
      - {question: *returns, answer: Thirty days., human: PASS}
      - {question: *returns, answer: 90 days., human: FAIL}
  expect:
    matrix: {PASS: {PASS: 1, FAIL: 1}, FAIL: {PASS: 1, FAIL: 0}}
    raw_agreement: 0.333
    kappa: -0.5
    trusted: false
  why: Verdicts PASS, FAIL, PASS. Observed 3/9. Chance (2*2 + 1*1) / 9 = 5/9. Kappa -2/4.

- name: Rows are the person's labels
  function: confusion_matrix
  input: {human: [PASS, PASS, PASS, FAIL], judged: [PASS, FAIL, FAIL, FAIL]}
  expect: {PASS: {PASS: 1, FAIL: 2}, FAIL: {PASS: 0, FAIL: 1}}
  why: The person passed three, of which the judge passed 1 and failed 2. Both failed the last.

- name: Three of four agree
  function: raw_agreement
  input: {human: [PASS, PASS, FAIL, FAIL], judged: [PASS, FAIL, FAIL, FAIL]}
  expect: 0.75
  why: Only the second item differs, so 3/4.

- name: Each rater has their own shares
  function: cohens_kappa
  input: {human: [PASS, PASS, PASS, FAIL], judged: [PASS, FAIL, FAIL, FAIL]}
  expect: 0.2
  why: Observed 2/4. Chance 3/4 * 1/4 + 1/4 * 3/4 = 3/8. Kappa (1/8) / (5/8) = 0.2.

- name: One label throughout
  function: cohens_kappa
  input: {human: [PASS, PASS], judged: [PASS, PASS]}
  expect: null
  why: Chance is 1 * 1 = 1, so kappa would be 0/0.

- name: Three labels
  function: cohens_kappa
  input: {human: [good, good, fair, bad], judged: [good, fair, fair, bad]}
  expect: 0.636363636364
  why: Observed 3/4. Chance (2*1 + 1*2 + 1*1) / 16 = 5/16. Kappa (7/16) / (11/16) = 7/11.

- name: Lists of different lengths
  function: raw_agreement
  input: {human: [PASS, FAIL], judged: [PASS]}
  raises: ValueError
  why: Two labels against one, so an item has no verdict.
