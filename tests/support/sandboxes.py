"""Launchers that stay warm from one test to the next.

Most of a small grading is spent starting interpreters, and importing pytest or Hypothesis in one.
Those interpreters only fork: they never run a student's or an author's code. So a later grading can
use them again, as `grade class` and `grade watch` do.

A kept launcher must never let a guard's test pass in vain. So the grader still chooses its policy,
and is lent only a launcher that was made with an equal policy, among the same environment
variables, and has imported the same libraries. A test that changes `sys.path`, or is marked
`own_sandbox`, borrows nothing.
"""

import os
import sys
import tempfile
import threading
from functools import partial

from grader import local

_MOST_KEPT = 16
# These differ from one test to the next, and no test asks whether they reach a sandbox.
_IGNORED = "PYTEST_CURRENT_TEST", "COLUMNS", "GRADE_CACHE", "GRADE_DATA", "_BASE_URL"


class WarmLaunchers:
    """Keeps launchers, and lends each to one sandbox at a time."""

    def __init__(self):
        self._usual_folders = _folders()
        self._idle = []  # each with what it is good for, and the last one used at the end
        self._lock = threading.Lock()

    def install(self, patch):
        """Have every sandbox that this process opens borrow its launchers, until `patch` ends."""
        for name in ("ForkLauncher", "NativeCheckers"):
            patch.setattr(local, name, partial(self._open, getattr(local, name)))

    def take(self, key):
        """Return an idle launcher that was kept under this key, or None."""
        with self._lock:
            for index, (kept_under, _) in enumerate(self._idle):
                if kept_under == key:
                    return self._idle.pop(index)[1]
        return None

    def keep(self, key, launcher):
        if os.listdir(launcher.root):  # the next test must not meet what this one left behind
            launcher.close()
            return
        with self._lock:
            self._idle.append((key, launcher))
            if len(self._idle) > _MOST_KEPT:
                self._idle.pop(0)[1].close()

    def close(self):
        for _, launcher in self._idle:
            launcher.close()

    def _open(self, kind, *args, **options):
        make = partial(kind, *args, **options)
        return _Loan(self, make) if _folders() == self._usual_folders else make()


class _Loan:
    """A launcher that is borrowed at its first use, which says what it should have imported."""

    def __init__(self, lender, make):
        self._lender, self._make = lender, make
        self._launcher = self._key = None

    def __getattr__(self, name):
        return getattr(self._borrow(), name)

    def warm_up(self, *modules):
        self._borrow(*modules).warm_up(*modules)

    def close(self):
        if self._launcher:
            self._lender.keep(self._key, self._launcher)
            self._launcher = None

    def _borrow(self, modules=()):
        if not self._launcher:
            make = self._make
            self._key = make.func, make.args, make.keywords, _variables(), list(modules)
            self._launcher = self._lender.take(self._key) or make()
        return self._launcher


def _folders():
    return list(sys.path), tempfile.gettempdir()


def _variables():
    return {name: value for name, value in os.environ.items() if not name.endswith(_IGNORED)}
