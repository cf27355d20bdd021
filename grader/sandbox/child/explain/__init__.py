"""Looking at what the student's code did, to explain a failure. No verdict rests on it.

- `examining` finds the values on the line that raised, and what was probably meant there.
- `tracer` reports one call line by line.
- `outline` maps each line to its statement and its loops.
- `safe_eval` and `safe_repr` find and show values without running any of the student's code.
"""
