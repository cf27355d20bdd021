"""Jupyter notebooks: their cells, their code as one Python file, and their marked answers.

| File | Job |
|---|---|
| `document.py` | reads the cells from a notebook's file |
| `code.py` | joins the code cells into the one Python file that is graded |
| `cell.py` | turns one cell into Python, with `statements.py` and `magics.py` |
| `otter.py` | applies what otter-grader has put into a notebook |
| `nbgrader.py` | puts back the cells that nbgrader locks, and finds answers by their cells' ids |
| `answers.py` | finds the parts that are marked as answers, for a person to read |
| `plain_file.py` | writes a notebook as a Python file to edit, where there is no Jupyter |

Code under a magic is written out in place, so `forbid` reads it. Other magics become calls of a
stand-in for IPython's shell. `import otter` gives a stand-in too, whose `check` keeps the variables
as they are for the checks of that question. Both are in `sandbox/child/notebook/`.

This package is imported only where there is a notebook.
"""
