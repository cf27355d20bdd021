"""Making a check of a docstring or a `doctest` case."""

import builtins
from dataclasses import replace
from typing import TYPE_CHECKING

from grader.checks import Check, CheckOptions, entry_options
from grader.checks.doctests.cells import TestCell
from grader.checks.doctests.entry import (
    DoctestEntry,
    Example,
)
from grader.checks.doctests.remote import helpers_for
from grader.checks.doctests.running import Doctest
from grader.exercise import Docstring, Exercise, SubjectCase

if TYPE_CHECKING:
    from grader.checks.doctests.holding_back.vocabulary import Vocabulary

KIND = "doctest"


def docstring_check(exercise: Exercise, docstring: Docstring, examples: list[Example]) -> Check:
    """Return the check that runs a docstring's examples."""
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
        cell=TestCell(entry.test_cell, entry.points) if entry.test_cell else None,
        vocabulary=_vocabulary(exercise, examples, entry) if case.hidden else None,
    )
    options = replace(entry_options(entry), all_or_nothing=entry.all_or_nothing)
    return _check(entry.name, test, case.hidden, options, entry.why)


def _vocabulary(
    exercise: Exercise, examples: list[Example], entry: DoctestEntry
) -> "Vocabulary | None":
    """Return what it takes to hold the examples' answers back, or None if their source has none."""
    from grader.checks.doctests.holding_back.judgements import Judgements
    from grader.checks.doctests.holding_back.vocabulary import vocabulary_of

    vocabulary = vocabulary_of(exercise, examples, as_cell=bool(entry.test_cell))
    return vocabulary if Judgements(examples, vocabulary).holds_back else None


def _check(name: str, test: Doctest, hidden: bool, options: CheckOptions, why: str = "") -> Check:
    return Check(
        id=name,
        name=name,
        kind=KIND,
        hidden=hidden,
        options=options,
        spec=test,
        content=test.content,
        runs_authors_code=test.vocabulary is not None,
        subject=test.subject,
        why=why.strip() or None,
    )
