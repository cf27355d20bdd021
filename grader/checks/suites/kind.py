"""A suite's tests, as the engine sees them."""

from collections.abc import Iterator
from pathlib import Path

from grader.checks import Check
from grader.checks.context import CheckContext
from grader.checks.kind import Checker, CheckKind, CheckTools
from grader.checks.outcome import Outcome
from grader.checks.suites import ListedTest
from grader.exercise import Exercise, layout
from grader.exercise.docstrings import with_docstrings


class Suites(CheckKind):
    """An author's pytest and unittest files. They run in a checker."""

    name = "test"
    heading = "Tests"
    has_fixed_inputs = True
    loads_submission = True
    libraries = (__name__, "grader.checks.suites.suite")

    def files(self, exercise: Exercise, hidden: bool) -> list[Path]:
        return layout.suites(exercise, hidden)

    def prepare(self, exercise: Exercise, problems: list[str]) -> Exercise:
        return with_docstrings(exercise)  # a test may run their examples, with `doctest.testmod`

    def collect(self, exercise: Exercise, hidden: bool, checker: Checker) -> Iterator[Check]:
        for test in checker.ask("listing", list[ListedTest]):
            tried = checker.ask("try_out", Outcome, test.id)
            if tried.verdict != "skipped":
                yield Check(
                    id=test.id,
                    name=test.name,
                    kind=self.name,
                    hidden=hidden,
                    options=test.options,
                    spec=test.id,
                    content=test.id,
                    flaw=tried.refusal,
                )

    def run(self, check: Check, tools: CheckTools) -> Outcome:
        return tools.checker.ask("run", Outcome, check.spec)

    def load(self, context: CheckContext, hidden: bool) -> object:
        from grader.checks.suites.suite import Suite

        return Suite(context, hidden)
