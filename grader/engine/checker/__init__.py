"""Checkers: the processes in which an author's code runs.

    engine ──task──> checker ──calls──> child
    pool             process, guard

A checker loads the files of one kind of check, visible or hidden, and is then copied for each task.
So every check sees the author's modules as freshly loaded. It acts on what a student returns, so it
is confined. It gets pickles from the engine, and the engine reads only JSON from it (`messages`).

The engine starts, watches and ends every child, and hands a checker only the child's transport.

A checker that has loaded properties.py is copied for every student. One for a suite is loaded for
each submission, because a test file uses the student's module as it is imported. If loading leaves
an open file, a thread or a temporary file, copies would share it, so the files are then loaded anew
for each check. So they are where there is no `fork`. A shared child still meets a test file's top
level only once (`recording`).
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from grader import errors
from grader.checks.context import CheckContext
from grader.engine.fingerprint import AllowedFiles, FileUse
from grader.sandbox.launchers import Sandbox

if TYPE_CHECKING:
    from grader.engine.checker.pool import CheckerPool

T = TypeVar("T")

ENTRY = "grader.engine.checker.process:run_checker"  # what a launcher runs in a new checker

_ERRORS = {
    "CannotCross": errors.ExerciseError,
    **{kind.__name__: kind for kind in (errors.ExerciseError, errors.MachineError, errors.NotRun)},
}


@dataclass(frozen=True)
class CheckerSource:
    """What a checker loads, and what it may use."""

    kind: str
    hidden: bool
    allowed_files: AllowedFiles


class Checkers:
    """A pool of loaded checkers that is made at its first use. Plain cases never need one."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._pool: CheckerPool | None = None

    @property
    def pool(self) -> "CheckerPool":
        from grader.engine.checker.pool import CheckerPool

        self._pool = self._pool or CheckerPool(self._sandbox)
        return self._pool

    def close(self) -> None:
        """End the loaded checkers. The next task loads its files again."""
        if self._pool:
            self._pool.close()


class CheckerCalls:
    """The `Checker` that a kind is handed. It notes the files that its tasks use or are refused."""

    def __init__(
        self, checkers: Checkers, source: CheckerSource, context: CheckContext, seconds: float
    ) -> None:
        self._checkers, self._source = checkers, source
        self._context, self._seconds = context, seconds
        self.uses: set[FileUse] = set()
        self.was_refused = False

    def ask(self, task: str, result: type[T], *args: Any) -> T:
        done = self._checkers.pool.do(self._source, task, args, self._context, self._seconds)
        self.uses.update(done.uses)
        self.was_refused |= bool(done.refused)
        if done.error:
            name, message = done.error
            raise _ERRORS.get(name, errors.GraderError)(message)
        return msgspec.convert(done.result, result)
