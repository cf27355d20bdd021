- name: Gives change
  run: {args: [50], stdin: [25, 10, 25]}
  prints: |
    Due: 50
    Due: 25
    Due: 15
    Change: 10
  writes: {receipt.txt: paid 60}
  why: 25 + 10 + 25 is 60, which is 10 more than the price.

- name: Asks again after a bad coin
  run: {args: [30], stdin: [7]}
  prints_in_order: ["Due: 30", "Due: 30"]
  waits: true
  why: 7 is no coin, so all 30 are still due.

- name: Refuses a missing price
  run: {}
  exit: 2
  why: The task gives this status where there is no argument.
