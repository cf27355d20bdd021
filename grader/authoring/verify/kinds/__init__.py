"""What `grade verify` does for only one kind of check, in a file named after that kind.

A kind that has no file here is verified all the same: by the right answers, the known mistakes and
the mutants.
"""
