"""Running a submission's last checks on a second core, while the first ones run as usual."""

from collections.abc import Sequence
from concurrent.futures import Future
from threading import Lock, Thread

from grader.checks import Check
from grader.checks.registry import kind_named
from grader.engine.loaded import LoadedExercise
from grader.engine.processes import Attempt, FreshProcesses


class RunAhead:
    """A thread that takes checks from the end, with processes of its own.

    Only a plain pass is taken from it. After anything else it stops, and that check is run in its
    turn. So failures, retries and the rules across checks go as they would without it.
    """

    def __init__(
        self, loaded: LoadedExercise, processes: FreshProcesses, checks: Sequence[Check]
    ) -> None:
        self._processes = FreshProcesses.apart_from(processes)
        self._waiting = [check for check in checks if _can_run_ahead(loaded, check)][1:]
        self._started: dict[str, Future[Attempt | None]] = {}
        self._lock = Lock()
        self._thread = Thread(target=self._work, daemon=True)
        if self._waiting:
            self._thread.start()

    def take(self, check: Check, abandoned: frozenset[str]) -> Attempt | None:
        """Return a check's attempt if it has passed here. It will not be started from now on."""
        with self._lock:
            self._waiting = [each for each in self._waiting if each is not check]
            started = self._started.get(check.id)
        attempt = started.result() if started else None
        return attempt if attempt and abandoned.isdisjoint(attempt.outcome.called) else None

    def close(self, wait: bool = True) -> None:
        """Start no further check, and wait for the one that is running."""
        with self._lock:
            self._waiting = []
        if wait and self._thread.is_alive():
            self._thread.join()

    def _work(self) -> None:
        with self._processes as processes:
            while True:
                with self._lock:
                    if not self._waiting:
                        return
                    check = self._waiting.pop()
                    future = self._started[check.id] = Future()
                passed = None
                try:
                    passed = _if_passed(processes.attempt(check, frozenset()))
                finally:
                    future.set_result(passed)
                if not passed:
                    return


def _can_run_ahead(loaded: LoadedExercise, check: Check) -> bool:
    """Return whether a check is worth it, and can neither ask a model nor write a shared file."""
    is_slow = check.runs_authors_code and kind_named(check.kind).judges_code
    return is_slow and not (check.is_written_work or loaded.allowed_files.get(check.id))


def _if_passed(attempt: Attempt) -> Attempt | None:
    is_plain = not (attempt.error or attempt.refused or attempt.outcome.maybe_machine_fault)
    return attempt if is_plain and attempt.outcome.verdict == "passed" else None
