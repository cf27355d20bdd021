- name: The last slot can be the favourite
  function: verdict
  input: &last_slot {question: "Do you ship abroad?", a: Only to Canada., b: Who knows.}
  expect: tie
  why: Neither quotes a number. The judge says "second" twice, which is b, then a.
  hint: Position bias can favour either slot.

- name: A short answer wins twice
  function: verdict
  input: &a_wins {question: "When do you open?", a: At 9., b: Bright and early every morning.}
  expect: a
  why: Only a quotes a number, so "first", then "second".

- name: Answer b wins twice
  function: verdict
  input: &b_wins {question: "Is there a fee?", a: There is none., b: We have 3 shops.}
  expect: b
  why: Only b quotes a number, so "second", then "first".

- name: Every win collapses to a tie
  function: compare_orders
  input:
    pairs:
      - &first_slot {question: "How long is the warranty?", a: 2 years., b: 10 years.}
      - {question: "What does a label cost?", a: It is $3., b: It is $8.}
  expect: {one_order: {a: 2, b: 0}, both_orders: {a: 0, b: 0, tie: 2}, flip_rate: 1}
  why: The first slot wins all four runs, so each pair gives a, then b. Flips 2/2.

- name: No flips at all
  function: compare_orders
  input: {pairs: [*a_wins]}
  expect: {one_order: {a: 1, b: 0}, both_orders: {a: 1, b: 0, tie: 0}, flip_rate: 0}
  why: Answer a wins twice. Flips 0/1.
  hint: Keep the counts that are zero.

- name: A judge that is always wrong
  function: compare_orders
  input: {pairs: [*b_wins, *b_wins]}
  expect: {one_order: {a: 0, b: 2}, both_orders: {a: 0, b: 2, tie: 0}, flip_rate: 0}
  why: Answer b wins all four runs. Flips 0/2.
  hint: A flip is the judge disagreeing with itself.

- name: Flips in opposite directions
  function: compare_orders
  input: {pairs: [*first_slot, *last_slot, *a_wins]}
  expect: {one_order: {a: 2, b: 1}, both_orders: {a: 1, b: 0, tie: 2}, flip_rate: 0.667}
  why: The picks are a then b, b then a, and a twice. Flips 2/3.
  hint: Compare the runs pair by pair. Their totals can hide flips that cancel out.

- name: Sevenths
  function: compare_orders
  input: {pairs: [*a_wins, *last_slot, *b_wins, *a_wins, *last_slot, *first_slot, *a_wins]}
  expect: {one_order: {a: 4, b: 3}, both_orders: {a: 3, b: 1, tie: 3}, flip_rate: 0.429}
  why: The first run picks a, b, b, a, b, a, a. Pairs 2, 5 and 6 flip, so 3/7 = 0.4286.
