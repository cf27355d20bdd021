also_count: [call, default, swap, return]
equivalent:
  - mutant: 'calibrate: (h, j) -> (j, h) (3)'
    why: This is the count of agreements. Two labels are equal or not, whichever comes first.
