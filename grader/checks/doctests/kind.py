"""Doctests as checks: each docstring of the stub that has examples, and each `doctest` case."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from grader.checks import Check
from grader.checks.context import CheckContext
from grader.checks.doctests.checks import KIND, docstring_check, doctest_case_check
from grader.checks.doctests.entry import (
    DoctestEntry,
    checked_docstrings,
    docstring_problems,
    doctest_cases,
)
from grader.checks.doctests.probes import example_calls
from grader.checks.doctests.running import run_doctest
from grader.checks.kind import Checker, CheckKind, CheckTools
from grader.checks.outcome import Outcome
from grader.exercise import Case, Exercise, layout
from grader.exercise.docstrings import with_docstrings

if TYPE_CHECKING:
    from grader.checks.adding import CaseRequest, NewCase


class Doctests(CheckKind):
    """Doctests run in the engine, which only compares text. Holding back needs a checker."""

    name = KIND
    heading = "Examples"
    has_fixed_inputs = True
    is_case = True
    entry_type = DoctestEntry

    def files(self, exercise: Exercise, hidden: bool) -> list[Path]:
        paths = [exercise.folder / "exercise.yaml"] * (exercise.settings.doctests and not hidden)
        entries = [case.entry for case in exercise.subject_cases if case.hidden == hidden]
        if any(isinstance(entry, DoctestEntry) for entry in entries):
            paths.append(exercise.checks_folder(hidden) / layout.CASES)
        return paths

    def prepare(self, exercise: Exercise, problems: list[str]) -> Exercise:
        exercise = with_docstrings(exercise)
        if exercise.settings.doctests:
            problems += docstring_problems(exercise)
        return exercise

    def collect(self, exercise: Exercise, hidden: bool, checker: Checker) -> Iterator[Check]:
        docstrings = [] if hidden else checked_docstrings(exercise)
        if exercise.shares_process:  # then the order matters, and doctest's is by name
            docstrings.sort(key=lambda pair: pair[0].full_name)
        for docstring, examples in docstrings:
            yield docstring_check(exercise, docstring, examples)
        for case, examples in doctest_cases(exercise, hidden):
            yield doctest_case_check(exercise, case, examples)

    def run(self, check: Check, tools: CheckTools) -> Outcome:
        if tools.context.children is None:
            return Outcome("passed")  # it uses no file, so there is nothing to rehearse
        if check.runs_authors_code:
            return tools.checker.ask("run", Outcome, check.spec)
        return run_doctest(tools.context, check.spec)

    def load(self, context: CheckContext, hidden: bool) -> object:
        from grader.checks.doctests.holding_back.checker import HoldingBackRunner

        return HoldingBackRunner(context.exercise)

    def example_calls(self, exercise: Exercise) -> Iterator[Case]:
        return example_calls(exercise)

    def new_case(self, exercise: Exercise, request: "CaseRequest") -> "NewCase":
        from grader.checks.doctests.adding import NewDoctest

        return NewDoctest(exercise, request)
