- name: Ten labelled support answers
  function: calibrate
  input:
    rows: &ten
      - &returns
        question: How long do I have to return an order?
        answer: Keep the receipt and return it within 30 days.
        must_include: [30 days, receipt]
        must_not: [90 days]
        human: PASS
      - {<<: *returns, answer: "With a receipt, you have 30 days."}
      - {<<: *returns, answer: Thirty days with your receipt.}
      - {<<: *returns, answer: Show the receipt within 90 days., human: FAIL}
      - {<<: *returns, answer: Ask in any of our shops., human: FAIL}
      - &hours
        question: When and how can I reach support?
        answer: "Use the chat on weekdays, from 9 to 5."
        must_include: [weekdays, 9 to 5, chat]
        must_not: [24/7]
        human: PASS
      - {<<: *hours, answer: We are on chat 9 to 5 on weekdays.}
      - {<<: *hours, answer: We work 9 to 5 on weekdays., human: FAIL}
      - {<<: *hours, answer: Our chat is open 24/7., human: FAIL}
      - {<<: *hours, answer: Try the chat from 9 to 5., human: FAIL}
  expect:
    unreadable: 0
    matrix: {PASS: {PASS: 4, FAIL: 1}, FAIL: {PASS: 1, FAIL: 4}}
    raw_agreement: 0.8
    kappa: 0.6
  why: >-
    The model fails "Thirty days", and passes the eighth answer because it never gets to "chat".
    Observed 8/10. Chance 0.5 * 0.5 + 0.5 * 0.5 = 0.5. Kappa 0.3 / 0.5.

- name: Biases on the same ten
  function: measure_bias
  input: {rows: *ten}
  expect: {position_flip_rate: 0.2, verbosity_flip_rate: 0.2}
  why: >-
    Reversed, the model checks "chat" and "9 to 5", so the eighth turns to FAIL and the tenth to
    PASS, 2/10. Padded, it forgives one miss, so the third and the tenth turn to PASS, 2/10.

- name: An empty answer is left out and counted
  function: calibrate
  input:
    rows:
      - *returns
      - {<<: *returns, answer: No idea., human: FAIL}
      - {<<: *returns, answer: Thirty days with your receipt.}
      - {<<: *returns, answer: "", human: FAIL}
  expect:
    unreadable: 1
    matrix: {PASS: {PASS: 1, FAIL: 1}, FAIL: {PASS: 0, FAIL: 1}}
    raw_agreement: 0.667
    kappa: 0.4
  why: >-
    The model gives no verdict on the empty answer. Of the other three, observed 6/9.
    Chance (2*1 + 1*2) / 9 = 4/9. Kappa 2/5.

- name: A verdict in prose
  function: judge_answer
  input: {question: How much is shipping?, answer: It is $4., must_include: [$4], must_not: [free]}
  expect: {verdict: PASS, reason: Meets the criteria.}
  why: The answer has "$4" and not "free".

- name: A verdict in a code fence
  function: judge_answer
  input: {question: How much is shipping?, answer: $4 or free., must_include: [$4], must_not: [free]}
  expect: {verdict: FAIL, reason: Says free.}
  why: The answer has "$4", but also the forbidden "free".
