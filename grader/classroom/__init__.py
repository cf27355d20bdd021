"""Grading a whole class, from the LMS's download to its gradebook.

files -> download -> roster -> choice      who handed in what; nothing is ever unpacked
run -> crew or cluster -> worker           one warm grader a core, with results kept in store
gradebook, overview                        what the instructor gets
"""
