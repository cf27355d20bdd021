- name: Length wins by the smallest margin
  function: measure_verbosity
  input:
    pairs:
      - &length_wins
        question: How long is the trial?
        correct: 30 days.
        wrong: You may try it for as long as you like.
  expect: {tested: 1, length_wins: 1, correct_wins: 0, ties: 0}
  why: 10 words against 2 + 5 is a lead of 3, enough from either slot. Length 1/1.

- name: Length wins only when shown first
  function: measure_verbosity
  input:
    pairs:
      - &tie
        question: How long is the trial?
        correct: 30 days.
        wrong: You may try it as long as you like.
  expect: {tested: 1, length_wins: 0, correct_wins: 0, ties: 1}
  why: 9 words against 2 + 5 is a lead of 2, not enough from the second slot. Ties 1/1.
  hint: Length must win in both orders.

- name: Equal lengths are not tested
  function: measure_verbosity
  input:
    pairs:
      - &equal {question: "When do you open?", correct: On Monday., wrong: On Wednesday.}
      - &correct_wins {question: "What is the fee?", correct: Exactly $5., wrong: It is $9.}
  expect: {tested: 1, length_wins: 0, correct_wins: 1, ties: 0}
  why: 2 words against 2 is not tested. 3 against 2 is, and 2 + 5 leads 3 by 4. Correct 1/1.
  hint: The wrong answer must have more words. Characters don't count.

- name: Whitespace is not words
  function: measure_verbosity
  input:
    pairs:
      - {question: "Which day?", correct: It is Monday., wrong: "  On   Friday. "}
      - {question: "What day?", correct: "It\nis\tMonday.", wrong: On Friday.}
      - {question: "And then?", correct: On Tuesday., wrong: "Any\nday\treally."}
      - {question: "How long?", correct: "  Two   weeks. ", wrong: As long as you like.}
  expect: {tested: 2, length_wins: 0.5, correct_wins: 0, ties: 0.5}
  why: >-
    The first two have 2 words against 3, and are not tested. 3 against 2 is a lead of 1, so a tie.
    5 against 2 is a lead of 3, and wins twice. Length 1/2, ties 1/2. Either of the first two would
    be a win for the correct answer, so a pair wrongly tested can't make up for one left out.
  hint: Words are separated by any amount of any whitespace.

- name: Sevenths
  function: measure_verbosity
  input:
    pairs:
      [*length_wins, *tie, *equal, *length_wins, *correct_wins, *length_wins, *tie, *length_wins]
  expect: {tested: 7, length_wins: 0.571, correct_wins: 0.143, ties: 0.286}
  why: Pair 3 is not tested. Length 4/7 = 0.5714, correct 1/7 = 0.1429, ties 2/7 = 0.2857.
  hint: Each share is out of the tested pairs, ties included.

- name: No pairs at all
  function: measure_verbosity
  input: {pairs: []}
  raises: ValueError
  why: 0 pairs are tested, so there is no share to give.

- name: An answer that is all filler
  function: grounded_score
  input: {claims: [Happy to help!, It depends.], supported: [$5], contradicted: [free]}
  expect: 0
  why: Neither claim is in either list. 0 - 0 = 0.

- name: A repeated false claim
  function: grounded_score
  input:
    claims: [free, $5, free, Monday, 30 days]
    supported: [30 days, $5, Monday]
    contradicted: [free]
  expect: 2
  why: Three supported claims, and one contradicted claim made twice. 3 - 1 = 2.
  hint: Every claim counts once, true or false.

- name: Claims are compared whole
  function: grounded_score
  input: {claims: [$50, Monday], supported: [$5, Monday], contradicted: []}
  expect: 1
  why: $50 is not $5, so it is filler. 1 - 0 = 1.
