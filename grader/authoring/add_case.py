"""`grade add-case`: append a case to cases.yaml, if the reference agrees with it.

The steps are the same for every kind of case. What differs is behind checks/adding.py.
"""

import re
from pathlib import Path
from textwrap import indent

import yaml

from grader.checks import Check
from grader.checks.adding import CaseRequest, Disagreement, NewCase
from grader.checks.outcome import Detail, Outcome
from grader.checks.registry import kind_named
from grader.engine.grader import Grader
from grader.engine.scoring import ScoreOptions
from grader.errors import UsageError
from grader.exercise import Exercise, Limits, layout
from grader.exercise.yaml.loader import Loader
from grader.local import open_grader
from grader.report.details import detail_rows
from grader.storage import write_whole
from grader.submission import Submission


def add_case(exercise: Exercise, kind: str, request: CaseRequest) -> str:
    """Append a case of this kind, and return a message that shows what was added.

    Raises a Disagreement, and adds nothing, if the reference fails the case.
    """
    case = kind_named(kind).new_case(exercise, request)
    if place := case.twin():
        raise UsageError(f"There is a case with {case.input_words} already, at {place}.")
    if exercise.reference:
        with open_grader(exercise) as grader:
            _ask_the_reference(grader, case, request.from_reference)
    elif request.from_reference:
        wanted = f"solutions/{exercise.name}/reference.py"
        raise UsageError(f"There is no {wanted}. {case.without_reference}")
    path, text = exercise.checks_folder(request.hidden) / layout.CASES, case.text()
    append_cases(path, text)
    if request.from_reference:
        advice = f"Check {case.taken_words} against the task."
    elif exercise.reference:
        advice = "The reference agrees."
    else:
        advice = "There is no reference to check it."
    return f"Added to {exercise.shown(path)}:\n\n{text}\n{advice}"


def try_check(
    grader: Grader, check: Check, submission: Submission, limits: Limits | None = None
) -> Outcome:
    """Run one check, which need not be the exercise's yet, on one of the author's own files."""
    options = ScoreOptions(checks=[check], limits=limits, blame_exercise=False)
    [(_, outcome)] = grader.score(submission, options).results
    return outcome


def _ask_the_reference(grader: Grader, case: NewCase, from_reference: bool) -> None:
    """Raise a Disagreement unless the reference passes, even where it gave the expected value."""
    assert grader.reference
    reference = grader.context(grader.reference)
    if from_reference:
        case.expect_what_it_gives(reference)
    outcome = try_check(grader, case.check(), grader.reference)
    if outcome.verdict != "passed":
        lines = case.comparison(reference) or _detail_lines(outcome.detail or Detail())
        raise Disagreement(
            f"The reference disagrees.\n{lines}{outcome.message}\n"
            f"Correct {case.expected_words}, or the reference."
        )


def _detail_lines(detail: Detail) -> str:
    rows = detail_rows(detail)
    return "".join(f"  {row.label:9}{indent(row.text, ' ' * 11)[11:]}\n" for row in rows)


def append_cases(path: Path, text: str) -> None:
    """Append items to a cases.yaml, keeping every byte that it has and following its layout."""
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
