"""The copies of a course that are handed out: telling them apart, and what was delivered.

An ordinary copy lacks the hidden checks and the solutions. A self-study copy keeps nothing from its
learner, so a file marks it off from the course that it came from.
"""

from contextlib import suppress
from pathlib import Path

import msgspec

from grader.exercise import Exercise
from grader.storage import write_whole

SELF_STUDY_FILE = ".self-study"  # in the copy's root
_LEDGER = ".delivered.json"


def is_self_study(root: Path) -> bool:
    """Whether a course's folder is a self-study copy."""
    return (root / SELF_STUDY_FILE).is_file()


def is_ordinary_copy(exercise: Exercise) -> bool:
    """Whether an exercise was released without its secrets."""
    return exercise.is_students_copy and not is_self_study(exercise.root)


def is_handed_out(exercise: Exercise) -> bool:
    """Whether an exercise is in either kind of copy, where a student's work replaces the stub.

    What merely has no effect is not refused there: an older version may have let it through, and a
    student can't mend it.
    """
    return exercise.is_students_copy or is_self_study(exercise.root)


def read_ledger(root: Path) -> dict[str, str]:
    """Return a hash of each file as it was delivered, by its path from the copy's root."""
    with suppress(OSError, ValueError, msgspec.DecodeError):
        return msgspec.json.decode((root / _LEDGER).read_bytes(), type=dict[str, str])
    return {}


def write_ledger(root: Path, ledger: dict[str, str]) -> None:
    write_whole(root / _LEDGER, msgspec.json.encode(ledger))
