"""What a notebook's code expects to find: Jupyter, magics, plots and otter.

A notebook arrives as one Python file, made by `grader/notebook/`. Code under a magic is written out
in place there, so that `forbid` reads it. Other magics have become calls of the shell.

- `jupyter` does what a kernel does around each statement, such as running an `await`.
- `shell` stands in for IPython's shell, and `magics` has the magics that do something.
- `plots` keeps matplotlib's figures, and `figure_data` turns one into plain data.
- `otter` stands in for otter-grader. Its `check` has `questions` keep the variables as they are,
  for the checks of that question.
- `name_flow` lists the names that each statement uses and sets, to trace a failure to its cell.
"""
