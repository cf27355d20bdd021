equivalent:
  - mutant: |-
      module: lower_bound(*counts[topic]) >= BAR -> lower_bound(*counts[topic]) > BAR
    why: No topic's bound is exactly 0.7.
