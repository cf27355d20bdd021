"""Real models: a student's code on a live judge, and a calibrated judge for written work.

Every call is made in the grader's process, so a key never meets student code. A reply that holds
no clear verdict is counted and never guessed at, and a call that fails is a GraderError.
"""
