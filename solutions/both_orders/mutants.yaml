also_count: [call, default, swap, return]
equivalent:
  - mutant: 'compare_orders: combine(forward, swapped) -> combine(swapped, forward)'
    why: Equal picks give that pick and unequal ones a tie, in either order.
