title: Total
function: total
order: 1
hints:
  - Start from 0.
  - Go through the list.
  - Python has sum().
