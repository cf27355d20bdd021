"""`grade new NAME --from FILE`: a whole exercise from a working solution.

writing   the command's steps; start here
solution  the author's file, which is only read here, and its parts: reference, stub and provided.py
examples  calls from doctests and from the command line
hints     examples that are made up from type hints
readme    the task, as far as the docstrings give it
"""
