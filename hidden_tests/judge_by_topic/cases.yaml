- name: The trusted topics
  variable: trusted
  expect: [delivery, returns]
  any_order: true
  points: 2
  hint: A topic is trusted by its lower bound, however good its share looks.
  why: The bounds are 0.80 for returns, 0.74 for delivery, 0.57 for gift_cards and 0.41 for warranty.
- name: No agreement at all
  input: {agreed: 0, total: 8}
  expect: 0
  why: The spread is Z × Z / 2, which cancels the rest of the numerator.
- name: One out of one
  input: {agreed: 1, total: 1}
  expect: 0.206543291
  tolerance: 0.00000001
  why: The spread is Z × Z / 2 again, which leaves 1 / 4.8416.
