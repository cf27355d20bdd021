- name: Agreement over all rows
  variable: agreement
  expect: 0.84
  why: The verdicts differ in 16 of the 100 rows.
- name: Counts by topic
  variable: counts
  expect: !py "{'returns': (37, 40), 'delivery': (27, 30), 'warranty': (15, 25), 'gift_cards': (5, 5)}"
  points: 2
  why: The 16 disagreements are 3 on returns, 3 on delivery and 10 on warranty.
- name: Five out of five
  input: {agreed: 5, total: 5}
  expect: 0.5655
  tolerance: 0.0001
  why: The spread is 1.96 × 0.98 = 1.9208, so the bound is 5 / 8.8416.
- name: Half of a hundred
  input: {agreed: 50, total: 100}
  expect: 0.4038
  tolerance: 0.0001
  why: The spread is 1.96 × √25.9604 = 9.9865, so the bound is 41.9343 / 103.8416.
