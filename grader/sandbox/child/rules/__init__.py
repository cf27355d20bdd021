"""Finding what a student's code uses, for `rule` cases and for `forbid` in exercise.yaml.

It guides honest work, and is no guard: a name that is put together as the code runs is not seen.
Each module builds on those above it.

live      leaves out code that can never run
notebooks finds the modules that a notebook writes or runs
index     splits the files into parts, such as functions, and finds where a name is bound
meanings  works out what an expression may be: a library's name, or an object of which class
links     follows one part to the others that it calls or needs
uses      lists the names and the syntax in a part
reading   holds all that a function reaches to a rule
handlers  answers the grader, and watches whether a recursion in the source ever happens
"""
