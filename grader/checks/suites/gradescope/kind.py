"""The tests that Gradescope hides, though they lie in the exercise's own folder."""

import re
from pathlib import Path

from grader.checks.context import CheckContext
from grader.checks.suites.kind import Suites
from grader.exercise import Exercise, layout
from grader.exercise.gradescope import uses_gradescope

_MAY_HIDE = re.compile(rb"visibility|hide_errors")


class HiddenOnGradescope(Suites):
    """Hidden checks that come from the visible files, and so need a checker of their own."""

    name = "gradescope_test"

    def files(self, exercise: Exercise, hidden: bool) -> list[Path]:
        paths = layout.authors_files(exercise, hidden=False).values() if hidden else ()
        sources = (path.read_bytes() for path in paths if path.suffix == ".py")
        return layout.suites(exercise, hidden=False) if any(map(_MAY_HIDE.search, sources)) else []

    def prepare(self, exercise: Exercise, problems: list[str]) -> Exercise:
        if uses_gradescope(exercise, hidden=False) or uses_gradescope(exercise, hidden=True):
            from grader.exercise.gradescope.problems import problems_of

            problems += problems_of(exercise)
        return exercise

    def load(self, context: CheckContext, hidden: bool) -> object:
        from grader.checks.suites.suite import Suite

        return Suite(context, hidden=False, hidden_ones=True)
