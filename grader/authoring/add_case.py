"""Appending a case that the reference agrees with."""

import ast
import re
import shlex
from pathlib import Path
from textwrap import indent
from typing import Any

import yaml
from msgspec import UNSET
from msgspec.structs import replace

from grader.authoring.calls import ask
from grader.checks.cases import case_check
from grader.checks.model import Check, Outcome
from grader.course import Case, Exercise
from grader.course.exercise import CaseEntry, Signature
from grader.course.parameters import bind, misfit, signatures
from grader.course.yaml_files import Loader, suggest
from grader.course.yaml_text import case_text, one_line
from grader.engine.grader import Grader
from grader.errors import UsageError
from grader.intake.submission import Submission, read_submission
from grader.report.model import Example
from grader.storage import digest, write_whole
from grader.values import wire
from grader.values.compare import show

FROM_REFERENCE = "The expected value was taken from the reference."


class Disagreement(Exception):
    """The author and the reference expect different things."""


class _Unchecked(Grader):
    """Without the exercise's own checks, since the new case may be its first."""

    def _collect(self) -> list[Check]:
        return []


def command_for(
    exercise: Exercise, example: Example, hidden: bool = True, raises: str | None = None
) -> str:
    """The shell command that makes a case of this call, or "" if no case can make the call."""
    inputs = named_inputs(exercise, example)
    if inputs is None:
        return ""
    words = ["grade", "add-case", exercise.name]
    words += ["--function", example.function] if len(exercise.functions) > 1 else []
    words += ["--input", one_line(inputs)]
    words += ["--raises", raises] if raises else ["--from-reference"]
    return shlex.join(words if hidden else [*words, "--visible"])


def named_inputs(exercise: Exercise, example: Example) -> dict[str, Any] | None:
    signature = _signature(exercise, example.function)
    args, kwargs = ast.literal_eval(example.args), ast.literal_eval(example.kwargs)
    if signature is None or len(args) > len(signature.positional):
        return None
    inputs = dict(zip(signature.positional, args, strict=False)) | dict(kwargs)
    return None if misfit(signature, inputs) else inputs


def make_case(exercise: Exercise, entry: CaseEntry, hidden: bool = True) -> Case:
    """As it would be read from cases.yaml."""
    functions, settings = list(exercise.functions), exercise.settings
    if not functions:
        raise UsageError(f"Cases need a function. Add `function:` to {exercise.name}'s settings.")
    if entry.function is None and len(functions) > 1:
        raise UsageError(f"Add --function with one of {', '.join(functions)}.")
    function = entry.function or functions[0]
    if function not in functions:
        raise UsageError(f"The exercise has no `{function}`. {suggest(function, functions)}")
    signature = _signature(exercise, function)
    if signature and (problem := misfit(signature, entry.input)):
        raise UsageError(f"{function} {problem}")
    args, kwargs = bind(signature, entry.input) if signature else ((*entry.input.values(),), {})
    entry = replace(
        entry, any_order=entry.any_order or settings.any_order, compare=settings.compare
    )
    return Case(entry, function, args, kwargs, hidden, "the new case")


def try_case(grader: Grader, case: Case, submission: Submission) -> Outcome:
    with grader.authors as authors:
        check = case_check(grader.exercise, case, authors)
    [(_, outcome)] = grader.run(submission, {}, checks=[check])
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
    path = exercise.checks_folder(hidden) / "cases.yaml"
    _append(path, text)
    return path, text


def _signature(exercise: Exercise, function: str) -> Signature | None:
    return (signatures(exercise.stub) | signatures(exercise.reference)).get(function)


def _agreed(exercise: Exercise, entry: CaseEntry, case: Case) -> CaseEntry:
    reference = read_submission(exercise, exercise.reference)
    with _Unchecked(exercise) as grader:
        with grader.bench(reference).session() as session:
            answer = ask(session, case.function, case.args, case.kwargs)
        if entry.expect is UNSET and not entry.raises:
            if answer.raises or answer.fault:
                remedy = f" If it should, give --raises {answer.raises}." if answer.raises else ""
                raise Disagreement(f"The reference gave no value: {answer}.{remedy}")
            entry = replace(entry, expect=answer.value, why=f"{entry.why} {FROM_REFERENCE}".strip())
        outcome = try_case(grader, make_case(exercise, entry, case.hidden), reference)
    if outcome.verdict != "passed":
        yours = f"raises {entry.raises}" if entry.raises else show(entry.expect, 400)
        raise Disagreement(
            f"The reference disagrees.\n  you expect  {yours}\n  reference   {answer}\n"
            f"{outcome.message}\nCorrect the value, or the reference."
        )
    return entry


def _free_name(exercise: Exercise) -> str:
    """Students see a hidden case's name, so it says nothing of the input."""
    taken = {case.entry.name for case in exercise.cases}
    numbers = range(len(exercise.cases) + 1, 2 * len(exercise.cases) + 2)
    return next(name for number in numbers if (name := f"Case {number}") not in taken)


def _append(path: Path, text: str) -> None:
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
