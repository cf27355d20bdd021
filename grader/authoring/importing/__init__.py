"""What the importers of other graders' notebooks share. Nothing of an assignment is run.

cells.py       reading and writing a notebook's cells, and the names that their code uses
neighbours.py  the files and libraries that the notebook needs, and who gets each file
output.py      the files of the new exercise, and writing them into the course
"""
