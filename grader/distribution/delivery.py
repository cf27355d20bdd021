"""Writing a course's files into a folder where a student may already have worked."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from grader.errors import UsageError
from grader.storage import digest, write_whole

Files = dict[str, bytes]  # by their paths from the course's root

LEDGER = ".delivered.json"  # what each file held when it was written, to tell it from work


@dataclass
class Delivery:
    written: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # someone has changed them
    removed: list[str] = field(default_factory=list)


def course_files(folder: Path) -> Iterator[Path]:
    """Without dot files, bytecode and editors' backups: any of them can hold an old answer."""
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = sorted(name for name in folders if not _is_litter(name))
        yield from (Path(parent, name) for name in sorted(names) if not _is_litter(name))


def _is_litter(name: str) -> bool:
    endings = "__pycache__", ".pyc", ".pyo", "~", ".bak", ".orig", "-autograder.zip"
    return name.startswith((".", "#")) or name.endswith(endings)


def write_files(files: Files, target: Path) -> None:
    for name, content in files.items():
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        write_whole(target / name, content)


def check_target(target: Path, course: Path | None = None) -> None:
    if target.exists() and not target.is_dir():
        raise UsageError(f"{target} is a file. Name a folder.")
    place = target.resolve()
    if course and (place == course or place.is_relative_to((course / "exercises").resolve())):
        raise UsageError(f"{target} is part of the course itself. Name a new folder.")
    if secrets := [*target.glob("hidden_tests"), *target.glob("solutions/*/reference.py")]:
        raise UsageError(f"{secrets[0]} is not for students. Name another folder than {target}.")


def read_ledger(target: Path) -> dict[str, str]:
    with suppress(OSError, ValueError, msgspec.DecodeError):
        return msgspec.json.decode((target / LEDGER).read_bytes(), type=dict[str, str])
    return {}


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
    write_whole(target / LEDGER, msgspec.json.encode(ledger))
    return delivery
