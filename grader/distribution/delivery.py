"""Writing a course's files into a folder where a student may already have worked."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from grader.course.layout import instructors_files
from grader.course.ledger import read_ledger, write_ledger
from grader.errors import UsageError
from grader.storage import digest, write_files

Files = dict[str, bytes]  # by their paths from the course's root


@dataclass
class Delivery:
    written: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # someone has changed them
    removed: list[str] = field(default_factory=list)


def check_target(target: Path, course: Path | None = None) -> None:
    if target.exists() and not target.is_dir():
        raise UsageError(f"{target} is a file. Name a folder.")
    place = target.resolve()
    if course and (place == course or place.is_relative_to((course / "exercises").resolve())):
        raise UsageError(f"{target} is part of the course itself. Name a new folder.")
    if secrets := instructors_files(target):
        raise UsageError(f"{secrets[0]} is not for students. Name another folder than {target}.")


def deliver(files: Files, target: Path) -> Delivery:
    """A file is replaced or removed only if it is still just as an earlier delivery left it."""
    ledger, delivery = read_ledger(target), Delivery()

    def is_ours(name: str) -> bool:
        path = target.resolve() / name
        plain = path.is_file() and path == path.resolve()
        return plain and ledger.get(name) == digest(path.read_bytes())

    for name in [name for name in ledger if name not in files]:
        if name.startswith("exercises/") and is_ours(name):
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
