"""Appending a `doctest` case that the reference agrees with."""

from pathlib import Path
from textwrap import dedent, indent
from typing import Any

from msgspec.structs import replace

from grader.authoring.add_case import (
    FROM_REFERENCE,
    Disagreement,
    append_case,
    free_name,
    refuse_disagreement,
)
from grader.checks import Check
from grader.checks.doctests.entry import DoctestEntry, doctest_cases, read_examples
from grader.checks.doctests.judging import as_written
from grader.checks.doctests.kind import doctest_case_check
from grader.engine.grader import Grader
from grader.errors import UsageError
from grader.exercise import Exercise, SubjectCase, layout
from grader.exercise.yaml.writing import case_text
from grader.local import open_grader
from grader.sandbox.faults import Fault

_TRACEBACK = "Traceback (most recent call last):\n  ...\n"


def add_doctest(
    exercise: Exercise, entry: DoctestEntry, hidden: bool, from_reference: bool
) -> tuple[Path, str]:
    """The file and the text added. `from_reference` writes in what each example shows there."""
    examples = dedent(entry.doctest.replace("\r\n", "\n")).strip("\n") + "\n"
    entry = replace(entry, name=entry.name or free_name(exercise, "Examples"), doctest=examples)
    if problem := entry.problem():
        raise UsageError(f"The case can't be added: {problem}")
    _refuse_repeat(exercise, entry)
    if exercise.reference:
        with open_grader(exercise) as grader:
            if from_reference:
                entry = _filled_in(grader, entry, hidden)
            refuse_disagreement(grader, _check(exercise, entry, hidden), "the examples")
    elif from_reference:
        wanted = f"solutions/{exercise.name}/reference.py"
        raise UsageError(f"There is no {wanted}. Write under each example what it shows.")
    text = _text(entry)
    path = exercise.checks_folder(hidden) / layout.CASES
    append_case(path, text)
    return path, text


def _check(exercise: Exercise, entry: DoctestEntry, hidden: bool) -> Check:
    case = SubjectCase(entry, hidden, "the new case")
    return doctest_case_check(exercise, case, read_examples(entry.doctest, entry.name))


def _refuse_repeat(exercise: Exercise, entry: DoctestEntry) -> None:
    sources = [example.source for example in read_examples(entry.doctest, entry.name)]
    for case, examples in (*doctest_cases(exercise, False), *doctest_cases(exercise, True)):
        if [example.source for example in examples] == sources:
            raise UsageError(f"There is a case with these examples already, at {case.place}.")


def _filled_in(grader: Grader, entry: DoctestEntry, hidden: bool) -> DoctestEntry:
    assert grader.reference
    test, text = _check(grader.exercise, entry, hidden).spec, ""
    if any(example.want for example in test.examples):
        raise UsageError("With --from-reference, give only the `>>> ` and `... ` lines.")
    with grader.context(grader.reference).session() as session:
        try:
            remote = test.start(session)
            for example in test.examples:
                shown = remote.run(example.source)
                want = _TRACEBACK + shown.exception if shown.exception else as_written(shown.output)
                text += f"{example.typed}\n{want}"
        except Fault as fault:
            raise Disagreement(f"The reference gave no output: {fault}") from None
    entry = replace(entry, doctest=text, why=f"{entry.why} {FROM_REFERENCE}".strip())
    if problem := entry.problem():
        raise Disagreement(f"What the reference shows can't be written as a doctest: {problem}")
    return entry


def _text(entry: DoctestEntry) -> str:
    why = {"why": entry.why} if entry.why else {}
    return doctest_case_text({"name": entry.name} | why, entry.doctest)


def doctest_case_text(fields: dict[str, Any], doctest: str) -> str:
    """An item of cases.yaml. The examples go in a literal block, to read as in a docstring."""
    if doctest.startswith(" ") or not doctest.replace("\n", "").isprintable():
        return case_text(fields | {"doctest": doctest})
    return case_text(fields) + f"  doctest: |\n{indent(doctest, '    ')}"
