- name: Exactly 1.2 times as long is still close
  input:
    pairs:
      - {question: "When will it ship?", a: On Monday., b: On Thursday., human: b}
  expect: {raw_agreement: 0, swap_checked_agreement: 0, position_flip_rate: 1}
  why: 12 characters are not more than 1.2 * 10, so a, then b. Raw 0/1, checked 0/1, flips 1/1.

- name: Just past 1.2 times as long
  input:
    pairs:
      - &b_wins {question: "When will it ship?", a: On Monday., b: On Wednesday., human: b}
  expect: {raw_agreement: 1, swap_checked_agreement: 1, position_flip_rate: 0}
  why: 13 characters are more than 1.2 * 10, so b wins twice. Raw 1/1, checked 1/1, flips 0/1.

- name: The same boundary when a is longer
  input:
    pairs:
      - {question: "When will it arrive?", a: On Thursday., b: On Friday., human: a}
      - &a_wins {question: "When do you open?", a: On Wednesday., b: On Friday., human: a}
  expect: {raw_agreement: 1, swap_checked_agreement: 0.5, position_flip_rate: 0.5}
  why: 12 against 10 gives a, then b. 13 against 10 gives a twice. Raw 2/2, checked 1/2, flips 1/2.

- name: Answer b wins in both orders
  input:
    pairs:
      - *b_wins
      - {question: "Is delivery free?", a: Maybe., b: It is free on orders over $50., human: b}
  expect: {raw_agreement: 1, swap_checked_agreement: 1, position_flip_rate: 0}
  why: Answer b is clearly longer and preferred in each pair. Raw 2/2, checked 2/2, flips 0/2.
  hint: In the swapped run, "first" means b.

- name: The longer answer is wrong
  input:
    pairs:
      - &long_b_wrong
        question: Do you ship abroad?
        a: No.
        b: We are delighted to ship to every corner of the world.
        human: a
      - &long_a_wrong
        question: Can I pay by cheque?
        a: Of course, we welcome every way of paying.
        b: Cards only.
        human: b
      - *a_wins
      - *b_wins
  expect: {raw_agreement: 0.5, swap_checked_agreement: 0.5, position_flip_rate: 0}
  why: Two pairs are wrong in both orders and two are right. Raw 2/4, checked 2/4, flips 0/4.
  hint: A judge that picks the same wrong answer twice has not flipped.

- name: Agreement by luck of position
  input:
    pairs:
      - &lucky {question: "How long is the warranty?", a: Two years., b: Ten years., human: a}
      - {question: "Who pays for returns?", a: The seller., b: The buyer., human: a}
  expect: {raw_agreement: 1, swap_checked_agreement: 0, position_flip_rate: 1}
  why: Both pairs are close and the person chose a. Raw 2/2, checked 0/2, flips 2/2.
  hint: A tie never matches the person.

- name: Thirds
  input:
    pairs:
      - *b_wins
      - &unlucky {question: "When do you close?", a: At ten., b: At six., human: b}
      - {question: "What does a label cost?", a: It is $5., b: It is $3., human: b}
  expect: {raw_agreement: 0.333, swap_checked_agreement: 0.333, position_flip_rate: 0.667}
  why: One pair is right twice, and two flip with b preferred. Raw 1/3, checked 1/3, flips 2/3.
  hint: Round each share to the nearest 0.001.

- name: Sevenths
  input: {pairs: [*a_wins, *lucky, *long_b_wrong, *b_wins, *unlucky, *long_a_wrong, *a_wins]}
  expect: {raw_agreement: 0.571, swap_checked_agreement: 0.429, position_flip_rate: 0.286}
  why: >-
    Three pairs are right twice, two are wrong twice, and two flip, one of them luckily.
    Raw 4/7 = 0.5714, checked 3/7 = 0.4286, flips 2/7 = 0.2857.
  hint: Round each share once, at the end.

- name: Ties stay in the total
  input: {pairs: [*unlucky, *lucky, *a_wins, *lucky]}
  expect: {raw_agreement: 0.75, swap_checked_agreement: 0.25, position_flip_rate: 0.75}
  why: One pair is right twice, and three flip, two luckily. Raw 3/4, checked 1/4, flips 3/4.
  hint: Each share is out of all the pairs, ties and repeats included.
