"""Refusing the `doctest` module in a checker, where it would find no examples and report success.

A suite then puts its own in their place: see doctests/adapter.py.
"""

import doctest
from typing import Any, NoReturn

from grader.sandbox.faults import CannotCross

REAL_FIND = doctest.DocTestFinder.find
REAL_RUN = doctest.DocTestRunner.run
REAL_TESTMOD = doctest.testmod


def refuse_doctest() -> None:
    """Make every way of running doctests in this process raise CannotCross."""

    def refuse(*_: Any, **__: Any) -> NoReturn:
        raise CannotCross(
            "Only a suite can use the doctest module. Write a `doctest` case in cases.yaml, or set "
            "`doctests: true` in exercise.yaml."
        )

    replace_in_doctest(find=refuse, run=refuse, testmod=refuse)


def replace_in_doctest(find: Any, run: Any, testmod: Any) -> None:
    """Put these functions in place of the `doctest` module's three ways in."""
    doctest.DocTestFinder.find = find  # type: ignore[method-assign]
    doctest.DocTestRunner.run = run  # type: ignore[method-assign]
    doctest.testmod = testmod
