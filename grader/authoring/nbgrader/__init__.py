"""`grade import nbgrader`: a source notebook of nbgrader as an exercise. Nothing of it is run.

importing.py  the steps, from a notebook to the files of an exercise
config.py     what the course's nbgrader_config.py says
source.py     the notebook's cells, and their regions: solutions, hidden tests and mark schemes
cases.py      test cells as doctest cases

What it shares with other importers is in `importing/`. Students' notebooks are read by
`notebook/nbgrader.py`, and the cases are judged by `checks/doctests/cells.py`.
"""
