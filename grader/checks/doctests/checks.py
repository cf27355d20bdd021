"""Making a check of a docstring or a `doctest` case."""

import builtins

from grader.checks import Check, CheckOptions
from grader.checks.doctests.entry import (
    DoctestEntry,
    Example,
)
from grader.checks.doctests.remote import helpers_for
from grader.checks.doctests.running import Doctest
from grader.exercise import Docstring, Exercise, SubjectCase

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
        kind=KIND,
        hidden=hidden,
        options=options,
        spec=test,
        content=test.content,
        runs_authors_code=test.holds_back,
        subject=test.subject,
        why=why.strip() or None,
    )
