"""Real models: a student's code on a live judge, and a calibrated judge for written work.

Every call is made in the grader's process, so a key never meets student code. A reply that holds
no clear verdict is counted and never guessed at, and a call that fails is a GraderError.

- providers, cached_model, replies: asking a model, keeping its reply, and reading the verdict.
- plan, rows, experiment: `grade live`, from live.yaml and the user's data.
- labels, agreement, calibration: `grade calibrate`, from an instructor's labelled answers.
- rubric: the judge of written work, as grading uses it.
- terminal: what the two commands print.
"""
