"""Doctests. Each example runs in the child, and what it should show stays outside.

kind.py          the checks: the stub's docstrings, and `doctest` cases
running.py       one doctest on one submission
remote.py        having the child run examples
holding_back.py  making an example's comparison outside the child
judging.py       doctest's rules for whether one passed
explaining.py    the outcome of one that did not
adapter.py       the `doctest` module itself, as a suite finds it
refusal.py       and as a property finds it
plugin.py        what pytest needs for that: `load_tests`, and a failure's message
"""
