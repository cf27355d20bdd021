- name: An empty cart
  input: {counts: {}}
  expect: 0
  why: Nothing is bought, so nothing is paid.
