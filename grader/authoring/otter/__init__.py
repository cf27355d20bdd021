"""`grade import otter`: an otter-grader assignment as an exercise. Nothing of it is run.

importing.py   the steps, from a notebook to the files of an exercise
questions.py   questions and their cases, and otter's rules for their points
reading.py     otter's two formats of test
master.py      an instructor's notebook, as `otter assign` takes it
stub.py        the notebook that students get, without solutions and hidden tests
manual.py      the questions that a person marks
settings.py    otter's settings for the whole assignment, such as its seed
writing.py     cases.yaml and the test files

What it shares with other importers is in `importing/`.
"""
