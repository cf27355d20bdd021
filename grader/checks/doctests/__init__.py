"""Doctests. Each example runs in the child, and what it should show stays outside.

entry         the examples of a docstring, and of a `doctest` case
kind          what the engine asks of them
checks        making a check of each
running       one doctest on one submission
cells         examples that are a test cell of nbgrader
remote        having the child run examples
holding_back/ making a hidden example's comparisons outside the child
judging       doctest's rules for whether one passed
explaining    the outcome of one that did not
adapter       the `doctest` module itself, as a suite finds it
plugin        what pytest needs for that: `load_tests`, and a failure's message
probes        the examples that diagnosis can vary
adding        `grade add-case --doctest`

The child's half is sandbox/child/doctests.py.
"""
