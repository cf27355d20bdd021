title: Harden a judge's prompt
order: 8
function: [measure, choose, harden]
keep_arguments: true
hints:
  - function: harden
    text: >-
      Split the cases first. Nothing that comes from the last five may reach choose.
  - function: [measure, choose]
    text: >-
      A kappa can be negative, 0.0 or None, and these are three different things. None is the worst.
  - function: harden
    text: >-
      The parts are cases[:-5] and cases[-5:].
  - function: choose
    text: >-
      max() keeps the first of equal items, so give it a key that turns None into float("-inf").
