"""The process in which pytest runs. It holds the tests, so it is on the grader's side.

pytest can't run twice in one interpreter, so it is imported once and forked for each submission.
Both ends of the pipes are the grader's own, which is why they may use pickle.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any

from msgspec import Struct

from grader.checks.authors_code import AuthorsCode
from grader.checks.model import CheckContext, Outcome
from grader.checks.suites.names import names_in
from grader.errors import GradeError, GraderError
from grader.sandbox.kernel.calls import die_with_parent
from grader.sandbox.launchers.native import ForkLauncher, make_launcher


class Listed(Struct, frozen=True):
    id: str
    name: str
    points: float
    hint: str | None
    flaw: str | None  # why even a right answer would fail it


class Pipes:
    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self.incoming, self.outgoing = incoming, outgoing

    def send(self, message: Any) -> None:
        pickle.dump(message, self.outgoing)
        self.outgoing.flush()

    def receive(self) -> Any:
        return pickle.load(self.incoming)


class SuiteProcess:
    """`absent` runs the tests with no solution at all, only to list them."""

    def __init__(
        self, bench: CheckContext, hidden: bool, authors: AuthorsCode, absent: bool = False
    ) -> None:
        self._wait: Callable[[], object]
        if isinstance(bench.launcher, ForkLauncher):
            self._fork(bench, hidden, authors, absent)
            return
        start = f"import sys; sys.path[:] = {sys.path!r}; import {__name__} as p; p.start_cold()"
        pipe = subprocess.PIPE
        process = subprocess.Popen([sys.executable, "-c", start], stdin=pipe, stdout=pipe)
        assert process.stdin and process.stdout
        self._pid = process.pid
        self._pipes, self._wait = Pipes(process.stdout, process.stdin), process.wait
        self._pipes.send((bench.exercise, bench.launcher.policy, bench.submission, hidden, absent))

    def __enter__(self) -> "SuiteProcess":
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind and not issubclass(kind, GradeError):  # Ctrl-C, in the middle of a test
            with suppress(OSError):
                os.kill(self._pid, 9)
        with suppress(OSError), self._pipes.incoming, self._pipes.outgoing:
            self._pipes.send(None)
        self._wait()

    def survey(self) -> list[Listed]:
        listed: list[Listed] = self._ask("survey")
        return listed

    def run(self, test: str, abandoned: set[str]) -> tuple[Outcome, str | None]:
        """The outcome, and what could not cross the boundary, if anything."""
        outcome, refusal = self._ask((test, abandoned))
        return outcome, refusal

    def _ask(self, request: Any) -> Any:
        with suppress(BrokenPipeError):
            self._pipes.send(request)
        try:
            answer = self._pipes.receive()
        except (EOFError, pickle.UnpicklingError):
            raise GraderError("The process that runs pytest ended without a result.") from None
        if isinstance(answer, GradeError):
            raise answer
        return answer

    def _fork(self, bench: CheckContext, hidden: bool, authors: AuthorsCode, absent: bool) -> None:
        from grader.checks.suites.runner import serve
        from grader.checks.suites.warming import warm

        names_in(bench.exercise, hidden)  # both are worked out once, here, and inherited
        warm()
        bench.launcher.wait_until_ready()
        (our_in, its_out), (its_in, our_out) = os.pipe(), os.pipe()
        if not (pid := os.fork()):
            try:
                gc.freeze()
                die_with_parent()
                os.close(our_in)
                os.close(our_out)
                pipes = Pipes(os.fdopen(its_in, "rb"), os.fdopen(its_out, "wb"))
                serve(pipes, bench, hidden, authors, absent)
            finally:
                os._exit(0)
        self._pid = pid
        os.close(its_in)
        os.close(its_out)
        self._pipes = Pipes(os.fdopen(our_in, "rb"), os.fdopen(our_out, "wb"))
        self._wait = lambda: os.waitpid(pid, 0)[1]


def start_cold() -> None:
    """Be the pytest process, on a system without fork."""
    from grader.checks.suites.runner import serve

    die_with_parent()
    pipes = Pipes(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    exercise, policy, submission, hidden, absent = pipes.receive()
    launcher = make_launcher(policy)
    try:
        with AuthorsCode(exercise) as authors:
            serve(pipes, CheckContext(exercise, launcher, submission), hidden, authors, absent)
    finally:
        launcher.close()
