- name: Three nodes
  input: {first: !build "linked([1, 2, 3])"}
  expect: !build "linked([3, 2, 1])"
  why: The last node comes first.
- name: An empty list
  input: {first: null}
  expect: null
  why: There is no node to return.
