"""Cases: one call or one variable, and what it should give.

kind         what the engine asks of them
checks       making a check of each
variables    the item of cases.yaml that reads a variable. A call's is in `exercise/`
judging      getting the value, and holding it to the expected one
in_checker   those with the author's own comparison, or a `!build`
adding       `grade add-case --input`
commands     the `grade add-case` command that makes a case of a call
"""
