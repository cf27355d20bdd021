title: Harden a judge's prompt
order: 8
function: [measure, choose, harden]
keep_arguments: true
hints:
  - Split the cases first. Nothing that comes from the last five may reach choose.
  - A kappa can be negative, 0.0 or None, and these are three different things. None is the worst.
  - >-
    The parts are cases[:-5] and cases[-5:]. max() keeps the first of equal items, so give it a key
    that turns None into float("-inf").
