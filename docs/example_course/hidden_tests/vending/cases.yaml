- name: The exact amount
  run: {args: [15], stdin: [5, 10]}
  prints: |
    Due: 15
    Due: 10
    Change: 0
  why: 5 + 10 is the price, so nothing more is asked for.
