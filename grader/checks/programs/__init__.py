"""`run` cases, which start the student's file as a program.

kind        the checks, and how a run should end
commands    how the program is started
output      comparing what was printed or written with what is expected
transcript  a run as it would look in a terminal
"""
