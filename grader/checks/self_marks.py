"""The marks that a lone learner gives to their own written work. Only a self-study copy has any.

A mark is for one criterion and one piece of work, and lapses when either changes.
"""

from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from grader.checks import Check
from grader.checks.outcome import Exhibit, Outcome
from grader.errors import UsageError
from grader.exercise import Exercise
from grader.storage import digest, write_whole
from grader.text import decode_utf8

MARKS_FILE = ".self-marks.json"  # in the copy's root
FORMAT = 1

SelfMarks = dict[str, bool]  # whether the work meets the criterion, by `mark_key`


class _Stamped(Struct, frozen=True):
    format: int


class _MarksFile(Struct, frozen=True):
    format: int = FORMAT
    exercises: dict[str, SelfMarks] = {}


def mark_key(check: Check, work: Iterable[Exhibit]) -> str:
    """Return the key of the mark for this work on this item."""
    return digest(check.options.criterion, [(each.form, each.content) for each in work])


def with_self_marks(
    exercise: Exercise, results: list[tuple[Check, Outcome]]
) -> list[tuple[Check, Outcome]]:
    """Leave each pending item to the learner, and apply the marks that they have given."""
    if not any(outcome.verdict == "pending" for _, outcome in results):
        return results
    marks = _read(exercise.root).exercises.get(exercise.name, {})
    return [
        (check, _marked(check, outcome, marks) if outcome.verdict == "pending" else outcome)
        for check, outcome in results
    ]


def record_marks(exercise: Exercise, marks: SelfMarks) -> None:
    """Add marks to the copy's file."""
    exercises = _read(exercise.root).exercises
    joined = exercises | {exercise.name: exercises.get(exercise.name, {}) | marks}
    content = msgspec.json.format(msgspec.json.encode(_MarksFile(exercises=joined)))
    write_whole(exercise.root / MARKS_FILE, content)


def _marked(check: Check, pending: Outcome, marks: SelfMarks) -> Outcome:
    outcome = replace(pending, reason="self_marked")
    if pending.reason == "nothing_to_mark":  # then the exhibits say why
        why = "\n".join(exhibit.content for exhibit in pending.exhibits if exhibit.form == "text")
        return replace(outcome, message=f"There is nothing to mark yet. {why}", exhibits=[])
    meets = marks.get(mark_key(check, pending.exhibits))
    if meets is None:
        message = "You mark this yourself, against the model answer, as the last step."
        return replace(outcome, message=message)
    if meets:
        return replace(outcome, verdict="passed", message="You marked this as met.")
    message = "You marked this as not met. Improve your answer, and mark it again."
    return replace(outcome, verdict="failed", message=message)


def _read(root: Path) -> _MarksFile:
    path = root / MARKS_FILE
    if not path.exists():
        return _MarksFile()
    try:
        text = decode_utf8(path.read_bytes())
        if msgspec.json.decode(text, type=_Stamped).format > FORMAT:
            raise UsageError(f"{path} is from a newer version of grade. Upgrade grade.")
        return msgspec.json.decode(text, type=_MarksFile)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise UsageError(
            f"{path} is damaged ({error}), and was left as it is. "
            "Mend it, or move it away and mark your work again."
        ) from None
