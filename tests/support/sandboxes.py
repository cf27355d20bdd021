"""Launchers that stay warm from one test to the next.

Most of a small grading is spent starting interpreters, and importing pytest or Hypothesis in one.
Those interpreters only fork: they never run a student's or an author's code. So a later grading can
use them again, as `grade class` and `grade watch` do.

A kept launcher must never let a guard's test pass in vain. So the grader still chooses its policy,
and is lent only a launcher that was made with an equal one and has imported the same libraries.
A test gets new ones if it has changed the environment or `sys.path`, or is marked `own_sandbox`.
"""

import os
import sys
import tempfile
from collections import defaultdict
from functools import partial

from grader import local

# Many tests change these, and none asks whether they reach a sandbox.
_HARMLESS = "PYTEST_CURRENT_TEST", "COLUMNS", "GRADE_CACHE"


def _surroundings():
    """Return what a new interpreter could take from this process, besides its policy."""
    variables = {name: value for name, value in os.environ.items() if name not in _HARMLESS}
    return variables, list(sys.path), tempfile.gettempdir()


class WarmLaunchers:
    """Keeps launchers, and lends each to one sandbox at a time."""

    def __init__(self):
        self._usual = _surroundings()
        self._idle = defaultdict(list)

    def install(self, patch):
        """Have every sandbox that this process opens borrow its launchers, until `patch` ends."""
        for name in ("ForkLauncher", "NativeCheckers"):
            patch.setattr(local, name, partial(self._open, getattr(local, name)))

    def close(self):
        for idle in self._idle.values():
            for launcher in idle:
                launcher.close()

    def _open(self, kind, *args, **options):
        make = partial(kind, *args, **options)
        return _Loan(make, self._idle) if _surroundings() == self._usual else make()


class _Loan:
    """A launcher that is borrowed at its first use, which says what it should have imported."""

    def __init__(self, make, idle):
        self._make, self._idle = make, idle
        self._launcher = self._key = None

    def __getattr__(self, name):
        return getattr(self._borrow(), name)

    def warm_up(self, *modules):
        self._borrow(*modules).warm_up(*modules)

    def close(self):
        launcher, self._launcher = self._launcher, None
        if not launcher:
            return
        if os.listdir(launcher.root):  # the next test must not meet what this one left behind
            launcher.close()
        else:
            self._idle[self._key].append(launcher)

    def _borrow(self, modules=()):
        if not self._launcher:
            self._key = repr(self._make), tuple(modules)  # the first shows the whole policy
            try:
                self._launcher = self._idle[self._key].pop()
            except IndexError:
                self._launcher = self._make()
        return self._launcher
