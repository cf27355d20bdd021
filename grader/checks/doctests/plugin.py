"""Doctests in a suite, as a plugin of pytest."""

import doctest
import unittest
from collections.abc import Generator, Iterator
from typing import Any

import pytest

from grader.checks.doctests.adapter import SuiteDoctests


class DoctestPlugin:
    """Collects and explains a suite's doctests. `load_tests` is called if it imports doctest."""

    def __init__(self, doctests: SuiteDoctests, imports_doctest: bool) -> None:
        self._doctests, self._imports_doctest = doctests, imports_doctest

    def pytest_pycollect_makeitem(
        self, collector: pytest.Collector, name: str, obj: Any
    ) -> list[pytest.Item] | None:
        """Collect the doctests that unittest tests list in `load_tests`, which pytest ignores."""
        if not (name == "load_tests" and self._imports_doctest):
            return None
        if not isinstance(collector, pytest.Module):
            return None
        suite = obj(unittest.TestLoader(), unittest.TestSuite(), None)
        return [_item(collector, case) for case in _doctests_in(suite or [])]

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self) -> Generator[None, None, None]:
        self._doctests.start_test()
        try:
            yield
        except AssertionError:
            if failure := self._doctests.first_failure:
                raise AssertionError(failure.rstrip()) from None
            raise
        self._doctests.end_test()


def _doctests_in(suite: Any) -> Iterator[doctest.DocTestCase]:
    for each in suite:
        if isinstance(each, doctest.DocTestCase):
            yield each
        elif isinstance(each, unittest.TestSuite):
            yield from _doctests_in(each)


class _Errors(unittest.TestResult):
    """A result that keeps the exceptions. From Python 3.15, each example is a subtest."""

    def __init__(self) -> None:
        super().__init__()
        self.raised: list[BaseException] = []

    def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
        if err:
            self.raised.append(err[1])

    def addError(self, test: Any, err: Any) -> None:
        self.raised.append(err[1])

    addFailure = addError

    def addSkip(self, test: Any, reason: str) -> None:
        if isinstance(test, doctest.DocTestCase):
            self.raised.append(unittest.SkipTest(reason))


def _item(module: pytest.Module, case: doctest.DocTestCase) -> pytest.Item:
    def run() -> None:
        case.run(errors := _Errors())
        if errors.raised:
            raise errors.raised[0]

    return pytest.Function.from_parent(module, name=case.id(), callobj=run)
