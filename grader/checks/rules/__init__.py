"""`rule` cases, which read the student's source, and the author's side of `forbid`.

entry         a rule as it is written
words         refusing a word that would have no effect
entry_points  the student's names that the checks use, from which all graded code is reached
kind          running a rule
recursion     calling a function, to see that its recursion is real

The child's half is sandbox/child/rules/.
"""
