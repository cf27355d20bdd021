- name: Into an empty tree
  input: {tree: null, value: 5}
  expect: !build "Tree(5)"
  why: The value becomes the only node.
- name: A smaller value
  input: {tree: !build "Tree(5, None, Tree(8))", value: 2}
  expect: !build "Tree(5, Tree(2), Tree(8))"
  why: 2 is below 5, and there is nothing on the left yet.
