"""The engine as `verify` needs it: measured, with tighter limits on request, and with a memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import msgspec

from grader.checks.model import Check, CheckContext
from grader.course import Exercise, Limits
from grader.engine.diagnosis import Mistakes
from grader.engine.grader import Grader, Known
from grader.engine.rules import Results
from grader.intake.submission import Submission
from grader.sandbox.launchers.native import Child

PASSING = "passed", "pending"


class Rig(Grader):
    def __init__(self, exercise: Exercise) -> None:
        self._under = exercise
        self._outcomes: dict[str, Known] = {}
        super().__init__(exercise)
        self.verifying = True
        self.mistakes = Mistakes(exercise, lambda: self.context, self._run_mistake)

    def memory(self, submission: Submission) -> Known:
        """Its outcomes so far. Diagnosis asks about the mistakes that `verify` runs anyway."""
        return self._outcomes.setdefault(submission.key, {})

    def _run_mistake(self, submission: Submission, known: Known, checks: list[Check]) -> Results:
        """Never from the cache: `verify` believes only what it has seen."""
        return self.run(submission, self.memory(submission), checks=checks)

    def bench(self, submission: Submission) -> CheckContext:
        return replace(super().bench(submission), exercise=self._under)

    @contextmanager
    def limited(self, limits: Limits) -> Iterator[None]:
        settings = msgspec.structs.replace(self.exercise.settings, limits=limits)
        self._under = replace(self.exercise, settings=settings)
        try:
            yield
        finally:
            self._under = self.exercise

    @contextmanager
    def metered(self) -> Iterator[list[float]]:
        """The CPU time of each child that ends meanwhile. A busy machine hardly changes it."""
        start, seconds = self.launcher.start, list[float]()

        def start_metered() -> Child:
            child = start()

            def end(wait: bool) -> int:
                seconds.append(child.cpu_seconds())
                return child.end(wait)

            return replace(child, end=end)

        vars(self.launcher)["start"] = start_metered
        try:
            yield seconds
        finally:
            del vars(self.launcher)["start"]
