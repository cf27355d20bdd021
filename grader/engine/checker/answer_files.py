"""Showing a hidden check the data files that are kept from the scratch folder.

They hold answers, so the student's code must not find them. The check opens and lists them as if
they were there.
"""

import os
import sys
from collections.abc import Iterable, Iterator
from os import listdir, lstat, scandir
from os.path import lexists
from pathlib import Path
from typing import Any

from grader.exercise import Exercise
from grader.sandbox.faults import CannotCross


class AnswerFiles:
    """An exercise's `answer_data`, and the folders that it lies in."""

    def __init__(self, exercise: Exercise, scratch_root: str) -> None:
        self._folder, self._root = exercise.folder, os.path.join(scratch_root, "")
        self._files = {*map(Path, exercise.answer_data)}
        self._folders = {folder for file in self._files for folder in file.parents}
        self._is_listing = False

    def install(self) -> None:
        """Have this process's listings of a scratch folder include the files."""
        vars(os).update(scandir=self._scandir, listdir=self._listdir, lstat=self._lstat)

    def original(self, path: str | Path) -> Path | None:
        """Return the withheld file, or folder of them, that a path in a scratch folder means."""
        name = self._name(path)
        is_withheld = name in self._files or (name in self._folders and not lexists(path))
        return self._folder / name if name and is_withheld else None

    def refuse_short_listing(self, path: Any) -> None:
        """Stop a listing that got round `install`: a loop over no files would pass anything."""
        if not self._is_listing and self._name(path) in self._folders and path not in sys.path:
            raise CannotCross("A check can't list a folder with secret files in this way.")

    def _name(self, path: Any) -> Path | None:
        """Return a path as it is from the scratch folder that it lies in, if it lies in one."""
        whole = os.path.abspath(path) if isinstance(path, str | Path) and path else ""
        if not whole.startswith(self._root):
            return None
        return Path(*Path(whole.removeprefix(self._root)).parts[1:])

    def _scandir(self, path: Any = ".") -> Any:
        if (name := self._name(path)) is None or name not in self._folders:
            return scandir(path)
        withheld = {each.name for each in self._files | self._folders if each.parent == name}
        entries = {
            each.name: each for each in scandir(self._folder / name) if each.name in withheld
        }
        self._is_listing = True
        try:
            entries |= {each.name: each for each in (scandir(path) if lexists(path) else ())}
        finally:
            self._is_listing = False
        return _Entries(entries.values())

    def _lstat(self, path: Any, **options: Any) -> os.stat_result:
        """`glob` asks this about the plain name in `cases/*/expected.txt`."""
        name = self._name(path)
        return lstat(self._folder / name if name and name in self._files else path, **options)

    def _listdir(self, path: Any = ".") -> list[Any]:
        if self._name(path) in self._folders:
            return [entry.name for entry in self._scandir(path)]
        return listdir(path)


class _Entries(Iterator[Any]):
    """What `os.scandir` returns, for entries that are already known."""

    def __init__(self, entries: Iterable[Any]) -> None:
        self._entries = iter(entries)

    def __next__(self) -> Any:
        return next(self._entries)

    def __enter__(self) -> "_Entries":
        return self

    def close(self, *_: Any) -> None:
        self._entries = iter(())

    __exit__ = close
