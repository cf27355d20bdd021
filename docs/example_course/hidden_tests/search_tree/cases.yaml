- name: Right, then left
  input: {tree: !build "Tree(5, Tree(2), Tree(8))", value: 6}
  expect: !build "Tree(5, Tree(2), Tree(8, Tree(6)))"
  why: 6 is above 5, and below 8.
- name: Left, then right
  input: {tree: !build "Tree(5, Tree(2))", value: 4}
  expect: !build "Tree(5, Tree(2, None, Tree(4)))"
  why: 4 is below 5, and above 2.
- name: A value that is there already
  input: {tree: !build "Tree(5, Tree(2))", value: 2}
  expect: !build "Tree(5, Tree(2))"
  why: 2 is not added again.
