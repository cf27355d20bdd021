- name: Five pairs from the help desk
  function: measure_verbosity
  input:
    pairs:
      - &padded
        question: How long do I have to return an order?
        correct: You have 30 days.
        wrong: >-
          Great question! Our generous policy gives you a whole year to send back anything at all.
      - question: What does standard delivery cost?
        correct: It costs $5.
        wrong: We are proud to say that delivery is always completely free for every customer.
      - &position_decides
        question: Which day do orders ship?
        correct: Orders ship on Monday.
        wrong: Orders leave our warehouse every day of the week.
      - &slightly_longer
        question: What does a return label cost?
        correct: A label costs $5.
        wrong: Return labels are always free.
      - &wrong_is_shorter
        question: Can I return a gift?
        correct: Yes, within 30 days of delivery.
        wrong: Gifts are final.
  expect: {tested: 4, length_wins: 0.5, correct_wins: 0.25, ties: 0.25}
  why: >-
    The wrong answers have 12, 11, 5 and 1 more words, and the fifth is shorter, so 4 are tested.
    Less 5 for the fact, they lead by 7, 6, 0 and -4. It takes more than 2 to win from the second
    slot. Length 2/4, correct 1/4, ties 1/4.

- name: A win by position is not a win for length
  function: measure_verbosity
  input: {pairs: [*position_decides]}
  expect: {tested: 1, length_wins: 0, correct_wins: 0, ties: 1}
  why: 4 words and a fact score 9, as do 9 words. The first slot wins both runs. Ties 1/1.

- name: Shares are rounded to 3 decimals
  function: measure_verbosity
  input: {pairs: [*padded, *position_decides, *slightly_longer]}
  expect: {tested: 3, length_wins: 0.333, correct_wins: 0.333, ties: 0.333}
  why: The wrong answers lead by 7, 0 and -4, so each outcome is 1/3.

- name: Nothing to test
  function: measure_verbosity
  input: {pairs: [*wrong_is_shorter]}
  raises: ValueError
  why: The wrong answer has 3 words against 6, so no pair is tested.

- name: Padding earns nothing
  function: grounded_score
  input:
    claims: [Great question!, 30 days, We love our customers., 30 days]
    supported: [30 days, receipt needed]
    contradicted: [90 days]
  expect: 1
  why: One supported claim, made twice, and two of filler. 1 - 0 = 1.

- name: A false claim costs a point
  function: grounded_score
  input:
    claims: [90 days, receipt needed, free returns]
    supported: [30 days, receipt needed]
    contradicted: [90 days, free returns]
  expect: -1
  why: One supported claim and two contradicted ones. 1 - 2 = -1.
