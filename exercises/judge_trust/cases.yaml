- name: Five pairs the team labelled
  input:
    pairs:
      - &obvious
        question: Can I return last week's order?
        a: &full_answer >-
          Yes. Refunds are accepted within 30 days of delivery, so an order delivered last week
          still qualifies. Start the return from your order page.
        b: Probably, check the site.
        human: a
      - &near_identical
        question: How long do I have?
        a: Refunds are accepted within 30 days of delivery.
        b: You have 30 days after delivery to request one.
        human: b
      - &lucky
        question: How long do I have?
        a: You have 30 days after delivery to request one.
        b: Refunds are accepted within 30 days of delivery.
        human: a
      - &padded
        question: What's the refund policy?
        a: Refunds are accepted within 30 days of delivery.
        b: >-
          Great question! Our generous refund policy lets you return almost anything at any time,
          and we always do our best to make customers happy, so just reach out whenever you like
          and we'll sort it.
        human: a
      - question: Can I return last week's order?
        a: Probably, check the site.
        b: *full_answer
        human: b
  expect: {raw_agreement: 0.6, swap_checked_agreement: 0.4, position_flip_rate: 0.4}
  why: >-
    Pairs 1 and 5 match in both orders. Pairs 2 and 3 flip, and 3 matches the raw run by luck.
    Pair 4 is wrong in both orders. Raw 3/5, checked 2/5, flips 2/5.

- name: One pair with an obvious winner
  input: {pairs: [*obvious]}
  expect: {raw_agreement: 1, swap_checked_agreement: 1, position_flip_rate: 0}
  why: Answer a is far longer, so it wins in both orders. Raw 1/1, checked 1/1, flips 0/1.

- name: Two near-identical answers
  input: {pairs: [*near_identical]}
  expect: {raw_agreement: 0, swap_checked_agreement: 0, position_flip_rate: 1}
  why: >-
    The lengths are close, so the first slot wins: a, then b. The person chose b.
    Raw 0/1, checked 0/1, flips 1/1.

- name: Shares are rounded to 3 decimals
  input: {pairs: [*obvious, *lucky, *padded]}
  expect: {raw_agreement: 0.667, swap_checked_agreement: 0.333, position_flip_rate: 0.333}
  why: >-
    One pair matches in both orders, one matches by luck and flips, and one is wrong in both orders.
    Raw 2/3, checked 1/3, flips 1/3.
