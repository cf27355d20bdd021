"""Keeping two children's scratch folders alike, so that a test can hand over a file's path."""

import os
from contextlib import suppress
from pathlib import Path

from grader.sandbox.operations.student_tests import FileChanges

_SMALL_BYTES = 1 << 14


class SharedFiles:
    """This child's folder. Python files are left out: neither side may see or add the other's."""

    def __init__(self, folder: str) -> None:
        self._folder = Path(folder)
        self._seen = self._look()

    def take_changes(self) -> FileChanges:
        """Return what has changed in this folder since it was last looked at."""
        before, self._seen = self._seen, self._look()
        changes: FileChanges = dict.fromkeys(
            sorted(before.keys() - self._seen, reverse=True), False
        )
        for name, state in self._seen.items():
            if name not in before or before[name] != state:
                with suppress(OSError):
                    changes[name] = state is None or (self._folder / name).read_bytes()
        return changes

    def apply(self, changes: FileChanges) -> None:
        """Make the other side's changes, except any that lead out of the folder."""
        for name, content in changes.items():
            path = self._folder / name
            if name.endswith(".py") or Path(name).is_absolute() or ".." in Path(name).parts:
                continue
            with suppress(OSError):
                if isinstance(content, bytes):
                    path.write_bytes(content)
                elif content:
                    path.mkdir(parents=True, exist_ok=True)
                elif path.is_dir():
                    path.rmdir()
                else:
                    path.unlink()
        if changes:
            self._seen = self._look()

    def _look(self) -> dict[str, tuple[int, int, int] | None]:
        """Return each file's state, and None for each folder."""
        found: dict[str, tuple[int, int, int] | None] = {}
        for parent, folders, names in os.walk(self._folder):
            for name in sorted([*folders, *names]):
                path = Path(parent, name)
                if not (name.endswith(".py") or path.is_symlink()):
                    state = None if name in folders else _state(path)
                    found[path.relative_to(self._folder).as_posix()] = state
        return found


def _state(path: Path) -> tuple[int, int, int]:
    """Return a file's size, its time and, if small, its hash: two writes can fall in one tick."""
    status = path.stat()
    content = path.read_bytes() if status.st_size < _SMALL_BYTES else b""
    return status.st_size, status.st_mtime_ns, hash(content)
