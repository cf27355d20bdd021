"""Appending a case that the reference agrees with."""

import re
from pathlib import Path
from textwrap import indent

import yaml
from msgspec import UNSET
from msgspec.structs import replace

from grader.authoring.calls import ask
from grader.checks import Check
from grader.checks.cases.kind import case_check
from grader.checks.outcome import Outcome
from grader.engine.grader import Grader
from grader.engine.scoring import ScoreOptions
from grader.errors import UsageError
from grader.exercise import Case, CaseEntry, Exercise, Limits, layout
from grader.exercise.cases_file import CaseError, CaseMaker
from grader.exercise.parameters import misfit, parameters_in
from grader.exercise.yaml.array_sources import as_written
from grader.exercise.yaml.loader import Loader
from grader.exercise.yaml.writing import case_text
from grader.local import open_grader
from grader.report.details import detail_rows
from grader.storage import digest, write_whole
from grader.submission import Submission
from grader.values import wire
from grader.values.show import show

FROM_REFERENCE = "The expected value was taken from the reference."


class Disagreement(Exception):
    """The author and the reference expect different things."""


def make_case(exercise: Exercise, entry: CaseEntry, hidden: bool = True) -> Case:
    """As it would be read from cases.yaml. One that expects nothing yet expects None."""
    functions = list(exercise.functions)
    if entry.function is None and len(functions) > 1:
        raise UsageError(f"Add --function with one of {', '.join(functions)}.")
    expect = None if entry.expect is UNSET and not entry.raises else entry.expect
    entry = replace(entry, expect=expect, any_order=entry.any_order or None)
    try:
        case = CaseMaker(exercise).make(entry, hidden, "the new case", exercise.cases)
    except CaseError as error:
        raise UsageError(f"The case can't be added: {error.problem}") from None
    declared = parameters_in(exercise.starter) | parameters_in(exercise.reference)
    if case.function in declared and (problem := misfit(declared[case.function], entry.input)):
        raise UsageError(f"{case.function} {problem}")
    return case


def try_case(
    grader: Grader, case: Case, submission: Submission, limits: Limits | None = None
) -> Outcome:
    options = ScoreOptions(checks=[case_check(case)], limits=limits, blame_exercise=False)
    [(_, outcome)] = grader.score(submission, options).results
    return outcome


def input_key(case: Case) -> str:
    return digest(case.function, wire.flatten([case.args, sorted(case.kwargs.items())]))


def add_case(exercise: Exercise, entry: CaseEntry, hidden: bool = True) -> tuple[Path, str]:
    """The file and the text added. An entry that expects nothing takes the reference's value."""
    case = make_case(exercise, entry, hidden)
    if twin := next((c for c in exercise.cases if input_key(c) == input_key(case)), None):
        raise UsageError(f"There is a case with this input already, at {twin.place}.")
    if exercise.reference:
        entry = _agreed(exercise, entry, case)
    elif entry.expect is UNSET and not entry.raises:
        raise UsageError(f"There is no solutions/{exercise.name}/reference.py. Give --expect.")
    fields = {
        "name": entry.name or _free_name(exercise),
        "function": case.function if len(exercise.functions) > 1 else None,
        "input": entry.input,
        "expect": entry.expect,
        "raises": entry.raises,
        "tolerance": entry.tolerance,
        "any_order": entry.any_order or None,
        "why": entry.why or None,
    }
    unset = {key: UNSET if key == "expect" else None for key in fields}
    text = case_text({key: value for key, value in fields.items() if value is not unset[key]})
    path = exercise.checks_folder(hidden) / layout.CASES
    append_case(path, text)
    return path, text


def _agreed(exercise: Exercise, entry: CaseEntry, case: Case) -> CaseEntry:
    with open_grader(exercise) as grader:
        reference = grader.reference
        assert reference
        with grader.context(reference).session() as session:
            answer = ask(session, case.function, case.args, case.kwargs)
        if entry.expect is UNSET and not entry.raises:
            if answer.raises or answer.fault:
                remedy = f" If it should, give --raises {answer.raises}." if answer.raises else ""
                raise Disagreement(f"The reference gave no value: {answer}.{remedy}")
            entry = replace(
                entry, expect=as_written(answer.value), why=f"{entry.why} {FROM_REFERENCE}".strip()
            )
        outcome = try_case(grader, make_case(exercise, entry, case.hidden), reference)
    if outcome.verdict != "passed":
        yours = f"raises {entry.raises}" if entry.raises else show(entry.expect, 400)
        raise Disagreement(
            f"The reference disagrees.\n  you expect  {yours}\n  reference   {answer}\n"
            f"{outcome.message}\nCorrect the value, or the reference."
        )
    return entry


def refuse_disagreement(grader: Grader, check: Check, subject: str) -> None:
    """For a case that is not a call. The advice is to correct the `subject`."""
    assert grader.reference
    options = ScoreOptions(checks=[check], blame_exercise=False)
    [(_, outcome)] = grader.score(grader.reference, options).results
    if outcome.failed:
        rows = detail_rows(outcome.detail) if outcome.detail else ()
        lines = [f"  {row.label:9}{indent(row.text, ' ' * 11)[11:]}\n" for row in rows]
        raise Disagreement(
            f"The reference disagrees.\n{''.join(lines)}"
            f"{outcome.message}\nCorrect {subject}, or the reference."
        )


def free_name(exercise: Exercise, word: str) -> str:
    """For a case that is not a call. Students see its name, so that says nothing of its input."""
    taken = {case.entry.name for case in exercise.subject_cases}
    names = (f"{word} {number}" for number in range(1, len(taken) + 2))
    return next(name for name in names if name not in taken)


def _free_name(exercise: Exercise) -> str:
    """Students see a hidden case's name, so it says nothing of the input."""
    taken = {case.entry.name for case in exercise.cases}
    numbers = range(len(exercise.cases) + 1, 2 * len(exercise.cases) + 2)
    return next(name for number in numbers if (name := f"Case {number}") not in taken)


def append_case(path: Path, text: str) -> None:
    """Every byte that the file has stays, and the new lines follow its layout."""
    old = path.read_bytes() if path.exists() else b""
    kept = re.sub(rb"(?m)^\[ *\](?= *(#.*)?\r?$)", b"", old)  # an empty list has no room for one
    root = yaml.compose(kept, Loader)
    items = root.value if isinstance(root, yaml.SequenceNode) else []
    lines, first = kept.splitlines(), items[0].start_mark.line if items else 0
    spaced = len(items) == 1 or any(not line.strip() for line in lines[first:])
    added = indent(text, " " * root.start_mark.column) if root and items else text
    added = "\n" * bool(spaced and lines and lines[-1].strip()) + added
    added = "\n" * bool(lines and not kept.endswith(b"\n")) + added
    new = kept + added.replace("\n", "\r\n" if b"\r\n" in old else "\n").encode()
    try:
        wanted = [*(yaml.load(old, Loader) or []), *yaml.load(text, Loader)]
        intact = ascii(yaml.load(new, Loader)) == ascii(wanted)
    except yaml.YAMLError:
        intact = False
    if not intact:
        raise UsageError(
            f"{path} is not UTF-8 text that ends in a list of `- name:` items, so it was left as "
            f"it is. Add this to it yourself:\n{text}"
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path.resolve(), new)
