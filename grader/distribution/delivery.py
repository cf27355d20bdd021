"""Writing a course's files into a folder where a student may already have worked."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from grader.errors import UsageError
from grader.exercise import RELEASE_FILE
from grader.exercise.copies import SELF_STUDY_FILE, is_self_study, read_ledger, write_ledger
from grader.exercise.layout import instructors_files
from grader.storage import digest, write_files

Files = dict[str, bytes]  # by their paths from the course's root

_COURSE_FOLDERS = "exercises/", "hidden_tests/", "solutions/"


@dataclass
class Delivery:
    """What `deliver` did with each file."""

    written: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # someone has changed them
    removed: list[str] = field(default_factory=list)


def check_target(target: Path, course: Path | None = None, self_study: bool = False) -> None:
    """Raise a UsageError unless a copy may be written to this folder.

    A copy never changes its kind: an ordinary one may be the folder that a class is given.
    """
    if target.exists() and not target.is_dir():
        raise UsageError(f"{target} is a file. Name a folder.")
    place = target.resolve()
    parts = [(course / name).resolve() for name in _COURSE_FOLDERS] if course else []
    if place == course or any(place.is_relative_to(part) for part in parts):
        raise UsageError(f"{target} is part of the course itself. Name a new folder.")
    if self_study:
        _refuse_ordinary_copy(place)
    else:
        _refuse_self_study_copy(target)
    if not is_self_study(target) and (secrets := instructors_files(target)):
        raise UsageError(f"{secrets[0]} is not for students. Name another folder than {target}.")


def refuse_another_course(files: Files, target: Path) -> None:
    """Raise a UsageError if the folder holds a delivered exercise that these files would remove."""
    for name in read_ledger(target):
        if name.endswith("/exercise.yaml") and name not in files:
            raise UsageError(
                f"{target} holds another course, with the exercise {Path(name).parent.name}, so "
                "nothing was changed. Get its updates from your instructor, or name a new folder."
            )


def _refuse_ordinary_copy(place: Path) -> None:
    for folder in (place, *place.parents):
        is_copy = read_ledger(folder) or any(folder.glob(f"exercises/*/{RELEASE_FILE}"))
        if is_copy and not is_self_study(folder):
            raise UsageError(
                f"{folder} is an ordinary students' copy, which must never hold the answers, so "
                "nothing was changed. Name a new folder outside it, and copy any work across."
            )


def _refuse_self_study_copy(target: Path) -> None:
    if markers := [*target.glob(SELF_STUDY_FILE), *target.glob(f"*/{SELF_STUDY_FILE}")]:
        raise UsageError(
            f"{markers[0].parent} is a self-study copy, which holds the answers, so nothing was "
            "changed. Update it with `grade release DIR --self-study`, or name a new folder."
        )


def deliver(files: Files, target: Path) -> Delivery:
    """Write the files into the folder, and remove those that the course no longer has.

    A file is replaced or removed only if it is still just as an earlier delivery left it.
    """
    ledger, delivery = read_ledger(target), Delivery()

    def is_ours(name: str) -> bool:
        path = target.resolve() / name
        plain = path.is_file() and path == path.resolve()
        return plain and ledger.get(name) == digest(path.read_bytes())

    for name in [name for name in ledger if name not in files]:
        if name.startswith(_COURSE_FOLDERS) and is_ours(name):
            (target / name).unlink()
            delivery.removed.append(name)
        del ledger[name]
    for name, content in files.items():
        path = target / name
        if not (path.is_file() and path.read_bytes() == content):
            if os.path.lexists(path) and not is_ours(name):
                delivery.kept.append(name)
                continue
            write_files({name: content}, target)
            delivery.written.append(name)
        ledger[name] = digest(content)
    write_ledger(target, ledger)
    return delivery
