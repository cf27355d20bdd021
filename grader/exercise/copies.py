"""Telling a self-study copy, which keeps nothing from its learner, from the course it came from."""

from contextlib import suppress
from pathlib import Path

import msgspec

from grader.exercise import Exercise
from grader.storage import write_whole

SELF_STUDY_FILE = ".self-study"  # in the copy's root


def is_self_study(root: Path) -> bool:
    return (root / SELF_STUDY_FILE).is_file()


def is_ordinary_copy(exercise: Exercise) -> bool:
    """Whether it was released without its secrets."""
    return exercise.is_students_copy and not is_self_study(exercise.root)


def is_handed_out(exercise: Exercise) -> bool:
    """Whether it is in a copy of either kind, where the stub's place holds a student's own work."""
    return exercise.is_students_copy or is_self_study(exercise.root)


_LEDGER = ".delivered.json"


def read_ledger(root: Path) -> dict[str, str]:
    """A hash of each file, by its path from the root."""
    with suppress(OSError, ValueError, msgspec.DecodeError):
        return msgspec.json.decode((root / _LEDGER).read_bytes(), type=dict[str, str])
    return {}


def write_ledger(root: Path, ledger: dict[str, str]) -> None:
    write_whole(root / _LEDGER, msgspec.json.encode(ledger))
