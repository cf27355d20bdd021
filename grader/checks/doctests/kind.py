"""Doctests as checks: each docstring of the stub that has examples, and each `doctest` case."""

import builtins
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from grader.checks import Check, CheckOptions
from grader.checks.context import CheckContext
from grader.checks.doctests.entry import (
    DoctestEntry,
    Example,
    checked_docstrings,
    docstring_problems,
    doctest_cases,
)
from grader.checks.doctests.probes import example_calls
from grader.checks.doctests.remote import helpers_for
from grader.checks.doctests.running import Doctest, DoctestRunner
from grader.checks.kind import Checker, CheckKind, CheckTools
from grader.checks.outcome import Outcome
from grader.exercise import Case, Docstring, Exercise, SubjectCase, layout
from grader.exercise.docstrings import with_docstrings

if TYPE_CHECKING:
    from grader.checks.adding import CaseRequest, NewCase


class Doctests(CheckKind):
    """Doctests run in the engine, which only compares text. Holding back needs a checker."""

    name = "doctest"
    heading = "Examples"
    diagnoses = True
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
            yield _docstring_check(exercise, docstring, examples)
        for case, examples in doctest_cases(exercise, hidden):
            yield doctest_case_check(exercise, case, examples)

    def run(self, check: Check, tools: CheckTools) -> Outcome:
        if tools.context.children is None:
            return Outcome("passed")  # it uses no file, so there is nothing to rehearse
        if check.runs_authors_code:
            return tools.checker.ask("run", Outcome, check.spec)
        return DoctestRunner().run(tools.context, check.spec)

    def load(self, context: CheckContext, hidden: bool) -> DoctestRunner:
        return DoctestRunner()

    def example_calls(self, exercise: Exercise) -> Iterator[Case]:
        return example_calls(exercise)

    def new_case(self, exercise: Exercise, request: "CaseRequest") -> "NewCase":
        from grader.checks.doctests.adding import NewDoctest

        return NewDoctest(exercise, request)


def _docstring_check(exercise: Exercise, docstring: Docstring, examples: list[Example]) -> Check:
    is_main = docstring.module == exercise.name
    name = docstring.owner if is_main else docstring.full_name
    test = Doctest(
        name=docstring.full_name,
        module=docstring.module,
        examples=examples,
        helpers=helpers_for(exercise, False, [example.source for example in examples]),
        subject=name.partition(".")[0] if is_main else name,
        is_in_stub=True,
    )
    return _check(name if docstring.owner else docstring.file, test, False, CheckOptions())


def doctest_case_check(exercise: Exercise, case: SubjectCase, examples: list[Example]) -> Check:
    """Return the check that runs a `doctest` case."""
    entry = case.entry
    assert isinstance(entry, DoctestEntry)
    called = (name for example in examples for name in example.called)
    test = Doctest(
        name=exercise.name,  # the case's own name might say what is expected
        module=exercise.name,
        examples=examples,
        helpers=helpers_for(exercise, case.hidden, [example.source for example in examples]),
        subject=next((name for name in called if not hasattr(builtins, name)), ""),
        is_in_stub=False,
        question=entry.question,
        holds_back=case.hidden and entry.question is not None,
    )
    options = CheckOptions(
        entry.points, entry.hint, question=entry.question, all_or_nothing=entry.all_or_nothing
    )
    return _check(entry.name, test, case.hidden, options, entry.why)


def _check(name: str, test: Doctest, hidden: bool, options: CheckOptions, why: str = "") -> Check:
    return Check(
        id=name,
        name=name,
        kind=Doctests.name,
        hidden=hidden,
        options=options,
        spec=test,
        content=test.content,
        runs_authors_code=test.holds_back,
        subject=test.subject,
        why=why.strip() or None,
    )
