- name: Two teas and a bun
  input: {counts: {tea: 2, bun: 1}}
  expect: 620
  why: 2 × 250 + 120 = 620.
