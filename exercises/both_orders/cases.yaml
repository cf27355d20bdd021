- name: Answer a wins in both orders
  function: verdict
  input: &a_wins
    question: How long do I have to return an order?
    a: You have 30 days from delivery.
    b: There is plenty of time, so don't worry.
  expect: a
  why: Only a quotes a number. The judge says "first", then "second", which is a twice.

- name: A win by position is a tie
  function: verdict
  input: &first_slot
    question: What does standard delivery cost?
    a: It costs $5, and is free on orders over $50.
    b: It is probably around $5.
  expect: tie
  why: Both quote a number. The judge says "first" twice, which is a, then b.

- name: The worse answer can win too
  function: verdict
  input: &b_wins
    question: Can I change my delivery address?
    a: Yes, from your order page, until the order ships.
    b: We have been delivering smiles for 25 years.
  expect: b
  why: Only b quotes a number. The judge says "second", then "first", which is b twice.

- name: Five pairs from the help desk
  function: compare_orders
  input:
    pairs:
      - *a_wins
      - *first_slot
      - *b_wins
      - question: When will I get my refund?
        a: Within 5 working days of your parcel reaching us.
        b: Some time in the next 12 months.
      - question: Do I need a receipt?
        a: Yes, or the email that confirmed your order.
        b: Receipts are always nice to have.
  expect:
    one_order: {a: 3, b: 2}
    both_orders: {a: 1, b: 1, tie: 3}
    flip_rate: 0.6
  why: >-
    The a-then-b run picks a, a, b, a, b. The swapped run picks a, b, b, b, a.
    Pairs 2, 4 and 5 differ, so flips are 3/5.

- name: Wrong twice is not a flip
  function: compare_orders
  input: {pairs: [*b_wins, *b_wins, *first_slot]}
  expect:
    one_order: {a: 1, b: 2}
    both_orders: {a: 0, b: 2, tie: 1}
    flip_rate: 0.333
  why: Answer b wins the first two pairs in both orders. Only the third flips, so 1/3.
