"""A Grader that hands every other property to a second process, for one quick result."""

import multiprocessing
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path

from grader.checks.model import Check
from grader.course import Exercise, load_exercise
from grader.engine.grader import Grader, Known
from grader.intake.submission import Submission
from grader.report.model import Report


class Pair:
    def __init__(self, exercise: Exercise) -> None:
        with _on_core(0):
            self.grader = Grader(exercise)
        context = multiprocessing.get_context("spawn")  # the screen has threads, so no fork
        self._pipe, far = context.Pipe()
        self._helper = context.Process(target=_help, args=(exercise.folder, far), daemon=True)
        self._theirs = _share(self.grader) if len(_cores()) > 1 else []
        with far:
            if self._theirs:
                self._helper.start()

    def grade(self, submission: Submission, known: Known) -> Report:
        """The helper only fills in `known`. What it leaves out, or fails at, is run here."""
        with _on_core(0):
            if self._theirs:
                with suppress(OSError):
                    self._pipe.send(submission)
                ours = [check for check in self.grader.checks if check not in self._theirs]
                self.grader.run(submission, known, checks=ours)
                with suppress(OSError, EOFError):
                    known.update(self._pipe.recv())
            return self.grader.grade(submission, known)

    def close(self) -> None:
        self._pipe.close()
        self.grader.close()
        if self._theirs:
            self._helper.join()


def _share(grader: Grader) -> list[Check]:
    return [check for check in grader.checks if check.kind == "property"][1::2]


def _help(folder: Path, pipe: Connection) -> None:
    # A closed pipe ends it. Any other fault is met again, and shown, by the first process.
    with suppress(BaseException), _on_core(-1), Grader(load_exercise(folder)) as grader:
        while True:
            known: Known = {}
            grader.run(pipe.recv(), known, checks=_share(grader))
            pipe.send(known)


def _cores() -> list[int]:
    if sys.platform == "linux":
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


@contextmanager
def _on_core(index: int) -> Iterator[None]:
    """A grader and its sandbox take turns, and waking another core for each turn is slow."""
    if sys.platform != "linux":
        yield
        return
    cores = _cores()
    os.sched_setaffinity(0, [cores[index]])
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)
