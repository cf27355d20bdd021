"""Running a property's body on one example after another, and deciding whose fault a failure is."""

import sys
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from grader.checks.assertions import explain
from grader.checks.authors_code import AuthorsCode, cpu_alarm
from grader.checks.evidence import call_text, example, failure, passed, students_error
from grader.checks.model import CheckContext, Outcome
from grader.checks.solution import Solution, replaced, start_example
from grader.errors import ExerciseError, GradeError
from grader.sandbox.channel import Fault


class Rejected(Exception):
    """The body's `assume` turned this example down."""


class PropertyRun(ExitStack):
    """One student process, and the smallest failure seen in it."""

    def __init__(
        self,
        bench: CheckContext,
        authors: AuthorsCode,
        body: Callable[..., Any],
        fixtures: list[str],
        is_rubric: bool,
    ) -> None:
        super().__init__()
        self._bench, self._authors, self._body, self._is_rubric = bench, authors, body, is_rubric
        self.session = self.enter_context(bench.session())
        self.enter_context(cpu_alarm(self.session))
        self._solution = Solution(self.session)
        self._modules = {"solution": self._solution}
        if "reference" in fixtures:
            reference = (bench.reference or bench).session()
            reference.abandoned = ()
            self._modules["reference"] = Solution(self.enter_context(reference))
        self._fixtures: dict[str, Any] = {n: m for n, m in self._modules.items() if n in fixtures}
        if "files" in fixtures:
            self._fixtures["files"] = _texts(bench)
        self._accepted = 0
        self.result: Any = None
        self.worst: Outcome | None = None
        self.size = sys.maxsize

    def stop_at_first_call(self, stop: bool) -> None:
        if stop:
            self.session.fault = Fault("skipped", "")

    def attempt(self, drawn: dict[str, Any]) -> bool:
        """Whether the example passes."""
        for module in self._modules.values():
            start_example(module)
        requests = self.session.requests
        try:
            self.result = self._body(**self._fixtures, **drawn)
            if self.session.fault:
                raise self.session.fault
            if self.session.changed_argument and self._bench.exercise.settings.keep_arguments:
                self.session.changed_argument = False
                raise AssertionError("Your function changed its argument. Work on a copy.")
        except (GradeError, KeyboardInterrupt):
            raise
        except BaseException as error:
            if type(error).__module__ == "hypothesis.errors" and not self.session.fault:
                if type(error).__name__ == "UnsatisfiedAssumption":
                    raise Rejected from None
                if not isinstance(error, Exception):
                    raise  # how Hypothesis ends an example that draws too much
            touched = self.session.requests > requests or "files" in self._fixtures
            self._note(self._explain(error, touched))
            return False
        self._accepted += 1
        return True

    def outcome(self) -> Outcome:
        if self.worst:
            return self.worst
        if not self._accepted:
            return failure(self.session, "failed", "With your code, no example could be tried.")
        return passed(self.session)

    def _note(self, outcome: Outcome) -> None:
        size = sum(len(call_text(call)) for call in self.session.calls)
        if size <= self.size:
            self.worst, self.size = outcome, size

    def _explain(self, error: BaseException, touched: bool) -> Outcome:
        bench, session = self._bench, self.session
        setup = replaced(self._solution)
        about: dict[str, Any] = {
            "setup": setup,
            "example": None if setup else example(bench, session),
        }
        if outcome := students_error(bench, session, error, **about):
            return outcome
        if isinstance(error, Fault):
            raise ExerciseError(f"The reference of {bench.exercise.name} failed: {error.message}")
        if not touched:
            raise self._authors.blame(error) from error
        frame = self._authors.last_frame(error)
        try:
            said = str(error)
        except (Exception, Fault):  # it holds a student's object
            said = ""
        if isinstance(error, AssertionError) or not isinstance(error, Exception):
            message = said or "This doesn't hold for your code."
        else:
            message = f"The check could not use what you gave it: {type(error).__name__}: {said}"
        if self._is_rubric:
            # An item fails for many reasons, and its message is written for the student.
            return failure(session, "failed", message, f"line {frame and frame.lineno}", steps=[])
        return failure(
            session, "failed", message, assertion=frame and explain(frame, error), **about
        )


def _texts(bench: CheckContext) -> dict[str, str]:
    files = bench.submission.files
    return {
        name: "\n".join(files[name].decode("utf-8-sig", "replace").splitlines()) + "\n"
        for name in bench.exercise.files
        if name in files
    }
