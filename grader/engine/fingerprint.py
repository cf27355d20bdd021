"""The one account of what an outcome depends on. Every key in the cache and the store is made here.

A key covers what can be known before a check runs. What else the check turns out to use is listed
beside its outcome, as in a compiler's dependency file, and is looked at again before any reuse.

An outcome's key covers the submission, the check, the exercise's rules and data, the author's
files, the reference, the confinement, and the versions of Python, its packages and grade. With
`process: submission` it also covers every earlier check.
"""

import hashlib
import os
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path
from typing import Literal

from msgspec import Struct

from grader.exercise import Exercise, layout
from grader.storage import digest

_NOT_FILES = "/proc/", "/sys/", "/dev/"


class FileUse(Struct, frozen=True, order=True, array_like=True):
    """One thing that a check did with a file."""

    how: Literal["read", "write", "list", "stat", "run"]
    path: str  # from the course's root if it lies there, so that a course can be moved


Dependencies = list[tuple[FileUse, str]]  # each with a hash of what it found
AllowedFiles = frozenset[FileUse] | None  # beyond the exercise's own folders. None allows anything


class Fingerprint:
    """An exercise as it is now. Each file is looked at once, so make a new one after an edit.

    `surroundings` is whatever else can change any verdict: the machine, the sandbox, the judge.
    `solution` is what checks in Python are told of a right answer.
    """

    def __init__(self, exercise: Exercise, surroundings: object, solution: object) -> None:
        self._exercise, self._solution = exercise, solution
        settings = exercise.settings
        rules = (
            settings.function,
            settings.classes,
            settings.limits,
            settings.forbid,
            exercise.entry_points,
            exercise.given_modules,
            settings.files,
            settings.keep_arguments,
            settings.process,
            exercise.cell_seed,
            *(["script"] if exercise.is_script else []),
        )
        data = {name: _content(path) for name, path in exercise.data.items()}
        given = exercise.name, exercise.provided, data, exercise.hidden_inputs, exercise.answer_data
        self.context = digest(own_code(), surroundings, rules, given)
        self._authors: dict[bool, str] = {}
        self._found: dict[FileUse, str] = {}

    def key(self, *parts: object) -> str:
        """Return a key for these parts that holds only for the exercise as it is now."""
        return digest(self.context, parts)

    def authors_code(self, hidden: bool) -> str:
        """Return a hash of all the files that a check in Python may use without asking."""
        if hidden not in self._authors:
            exercise = self._exercise
            files = layout.authors_files(exercise, hidden)
            contents = {name: _content(path) for name, path in files.items()}
            examples = [(each.full_name, each.text) for each in exercise.docstrings]  # for testmod
            inherited = self.authors_code(False) if hidden else self._solution
            self._authors[hidden] = digest(contents, examples, inherited)
        return self._authors[hidden]

    def dependencies(self, uses: Iterable[FileUse]) -> Dependencies:
        """Return each use of a file with a hash of what it finds now."""
        return [(use, self._finding(use)) for use in sorted(uses)]

    def still_hold(self, dependencies: Dependencies) -> bool:
        """Return whether each use of a file would find what it found before.

        What another program read is not known, so nothing holds after one has run.
        """
        return all(use.how != "run" and self._finding(use) == found for use, found in dependencies)

    def _finding(self, use: FileUse) -> str:
        if use not in self._found:
            self._found[use] = _look(use.how, self._exercise.root / use.path)
        return self._found[use]


def files_read(uses: Collection[FileUse]) -> list[str]:
    """Return the paths of the ordinary files that were read, and not written."""
    read = {use.path for use in uses if use.how == "read" and not use.path.startswith(_NOT_FILES)}
    return sorted(read - {use.path for use in uses if use.how == "write"})


def _look(how: str, path: Path) -> str:
    try:
        if str(path).startswith(_NOT_FILES):
            return ""
        if how == "list":
            return digest(sorted(os.listdir(path)))
        if path.is_dir():
            return "folder"
        return str(path.stat().st_size) if how == "stat" else _content(path)
    except (OSError, ValueError):
        return "absent"


def _content(path: Path) -> str:
    hashed = hashlib.blake2b(digest_size=16)
    try:
        if not path.is_file():
            return "absent"
        with path.open("rb") as file:
            while chunk := file.read(1 << 20):
                hashed.update(chunk)
    except OSError:
        return "unreadable"
    return hashed.hexdigest()


@cache
def own_code() -> str:
    """Return a hash of grade's own code, so that nothing that is kept outlives an upgrade."""
    hashed = hashlib.blake2b(digest_size=16)
    for parent, folders, names in os.walk(Path(__file__).parents[1]):
        folders[:] = sorted({*folders} - {"__pycache__", "bundled_course"})
        for name in sorted(name for name in names if name.endswith(".py")):
            with open(os.path.join(parent, name), "rb") as file:
                hashed.update(file.read())
    return hashed.hexdigest()
