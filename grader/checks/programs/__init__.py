"""`run` cases, which start the student's file as a program.

entry     a case, its check, and the command that it stands for
kind      running a check, and how a run should end
dialogue  one run: what passed through its terminal, and how that is shown
screen    what a terminal makes of colours and other control characters
output    comparing what was printed or written with what is expected
leniency  the same, where case, spacing or last digits may differ
probes    further runs, for diagnosis
adding    `grade add-case --run`

The child's half is sandbox/child/programs/.
"""
