"""Compiling a submission, and running its top level.

- `source` compiles it once for all its children. `names` finds what it uses but never sets.
- `self_contained` proves that it can change nothing outside its module.
- `libraries` imports the installed packages that it uses, off the student's clock.
- `loader` makes its module, with the provided names in place.
- `top_level` runs its files a statement at a time, and `survey` watches the first such run.

What `grade debug` shares with these lies in `sandbox/provided.py` and `sandbox/statements.py`.
"""
