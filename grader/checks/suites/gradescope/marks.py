"""What gradescope-utils' decorators say of a collected test."""

import dataclasses
import math
import posixpath
import re
from numbers import Real
from typing import Any
from unittest import TestCase

import pytest
from msgspec.structs import replace

from grader.checks import CheckOptions, evidence
from grader.checks.context import CheckContext
from grader.checks.outcome import Outcome
from grader.checks.suites import ListedTest
from grader.checks.suites.gradescope import library
from grader.checks.suites.pytest_adapter import printed_by
from grader.errors import ExerciseError
from grader.exercise import layout
from grader.exercise.gradescope.reading import (
    VISIBILITIES,
    VISIBLE,
    is_hidden_by_default,
    suite_files,
)
from grader.sandbox.session import Session
from grader.text import printable


class GradescopeMarks:
    """Reads the decorators of one folder's tests. Making it installs the library's stand-in."""

    def __init__(
        self, context: CheckContext, session: Session, hidden: bool, has_own_copy: bool
    ) -> None:
        self._context, self._session, self._hidden = context, session, hidden
        files = suite_files(context.exercise, hidden)
        self._files = {file.name for file in files}
        self._is_hidden_by_default = is_hidden_by_default(files)
        library.install(self._was_handed_in, has_own_copy)

    def is_hidden(self, item: pytest.Item) -> bool:
        """Whether Gradescope hides the test, or why it fails, at any time."""
        if (visibility := _mark(item, "visibility")) not in (None, *VISIBILITIES):
            raise ExerciseError(
                f"{item.nodeid}: `@visibility({visibility!r})` would have no effect. "
                f"Write one of {', '.join(VISIBILITIES)}."
            )
        by_default = self._is_hidden_by_default and self._is_in_suite(item)
        is_invisible = visibility != VISIBLE if visibility else by_default
        return is_invisible or _mark(item, "hide_errors") is not None

    def listing(self, tests: list[tuple[ListedTest, pytest.Item]]) -> list[ListedTest]:
        """Return the tests as their decorators have them. A leaderboard's entry is no check."""
        tests = [(test, item) for test, item in tests if not _mark(item, "leaderboard_column")]
        if not self._context.exercise.shares_process:  # or one may rely on those before it
            tests.sort(key=lambda pair: _place(_mark(pair[1], "number")))
        return [self._described(test, item) for test, item in tests]

    def scored(self, item: pytest.Item, outcome: Outcome) -> Outcome:
        """Return a test's outcome, with what it gave to `set_score`, even if it then failed."""
        score, weight = library.take_score(getattr(item, "obj", None)), _mark(item, "weight") or 0
        if score is not None and outcome.reason == "returned_failure":
            outcome = evidence.passed(self._session)  # the score is its verdict
        if score is None or outcome.refusal or not self._context.children:  # as in a rehearsal
            return outcome
        if not (_is_number(score) and (0 <= score <= weight or math.isclose(score, weight))):
            raise ExerciseError(
                f"{item.nodeid} can't be graded: `set_score` must be given a number from 0 to the "
                f"test's weight, {weight:g}. For extra credit, give a test a weight of its own and "
                "`@pytest.mark.points(extra=True)`."
            )
        share = 1 if math.isclose(score, weight) else float(score / weight)
        if share < 1 and not outcome.failed:
            message = f"This test gave {float(score):g} of its {weight:g} points."
            outcome = evidence.failure(
                self._context,
                self._session,
                "failed",
                message,
                f"{share:g}",
                printed=printed_by(item),
            )
        return replace(outcome, share=share) if outcome.failed else outcome

    def missing_file(self, error: BaseException) -> str | None:
        """Say so if a test failed to find a file that Gradescope's current folder would have."""
        if not (self._files and isinstance(error, FileNotFoundError) and error.filename):
            return None
        exercise, name = self._context.exercise, posixpath.normpath(str(error.filename))
        is_inside = not (posixpath.isabs(name) or name.startswith(".."))
        is_authors = is_inside and layout.role(exercise, False, name) is layout.Role.AUTHORS
        folders = layout.checks_folders(exercise, self._hidden)
        if is_authors and any((folder / name).exists() for folder in folders):
            return f"It opens {name}. List that under `data`, or find it from `__file__`."
        return None

    def _is_in_suite(self, item: pytest.Item) -> bool:
        return item.nodeid.partition("::")[0] in self._files

    def _described(self, test: ListedTest, item: pytest.Item) -> ListedTest:
        options, weight, number = test.options, _mark(item, "weight"), _mark(item, "number")
        if weight is None and self._earns_nothing(item, options):
            weight = 0
        if weight is not None:
            if not (_is_number(weight) and 0 <= weight <= 1e9):
                raise ExerciseError(f"{test.id}: a weight is a number from 0 up, not {weight!r}.")
            options = dataclasses.replace(options, points=float(weight))
        if message := _mark(item, "hide_errors"):
            options = dataclasses.replace(options, hint=options.hint or str(message))
        if not number:
            return replace(test, options=options)
        first = str(number).partition(".")[0]
        question = f"Q{first}" if first.isdecimal() else first
        options = dataclasses.replace(options, question=options.question or question or None)
        return replace(test, name=printable(f"{number}) {test.name}", 200), options=options)

    def _earns_nothing(self, item: pytest.Item, options: CheckOptions) -> bool:
        """Whether Gradescope would run this test, and nothing states its points."""
        is_stated = item.get_closest_marker("points") or options != CheckOptions()
        is_unittest = issubclass(getattr(item, "cls", None) or object, TestCase)
        return is_unittest and self._is_in_suite(item) and not is_stated

    def _was_handed_in(self, path: str) -> bool:
        exercise, submission = self._context.exercise, self._context.submission
        name = posixpath.normpath(path.replace("\\", "/"))
        if not layout.is_students(exercise, name):
            self._session.refuse(
                f"`check_submitted_files` asks for {name}, which is not taken from students. List "
                f"it under `files` in {exercise.shown(exercise.folder)}/exercise.yaml."
            )
        is_main = name in (exercise.stub.name, exercise.notebook.name) and submission.has_main_file
        return is_main or name in submission.files or not self._context.children


def _mark(item: pytest.Item, name: str) -> Any:
    return getattr(getattr(item, "obj", None), f"__{name}__", None)


def _is_number(value: object) -> bool:
    return issubclass(type(value), Real)  # a student's object can claim any `__class__`


def _place(number: object) -> list[tuple[int, str]]:
    """Return a key that sorts 1.2 before 1.10, and a test with no number first."""
    parts = re.findall(r"(\d+)|([^\d.]+)", str(number or ""))
    return [(int(digits or 0), text) for digits, text in parts]
