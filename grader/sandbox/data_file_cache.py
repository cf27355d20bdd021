"""Passing a large data file from one child to the next, if the first has left it as it was."""

import os
import shutil
import tempfile
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

from grader.sandbox import scratch
from grader.sandbox.launchers import Launcher

LEAST_BYTES = 1 << 20  # to copy less is quicker than to wait for a child's end
# With these a child can't reach the shelf, set a file's time, or leave a process that writes on.
_GUARDS = {"landlock", "seccomp"}
_BACKDATED_SECONDS = 60  # so that a write changes the time, however coarse the clock


class DataFileCache:
    """For one submission's children. Each has its own file, and never the course's."""

    def __init__(self, launcher: Launcher) -> None:
        self._launcher = launcher
        self._shelved: dict[Path, str] = {}  # by the course's file
        self._lent: dict[str, tuple[Path, object]] = {}  # by place: the course's file, and a stamp

    def lend(self, source: Path, target: str) -> None:
        """Put a copy of `source` at `target`."""
        if shelved := self._shelved.pop(source, None):
            os.rename(shelved, target)
            os.rmdir(os.path.dirname(shelved))
        else:
            shutil.copyfile(source, target)
        if os.path.getsize(target) >= LEAST_BYTES and self._is_safe():
            os.utime(target, (time.time() - _BACKDATED_SECONDS,) * 2)
            self._lent[target] = source, _stamp(target)

    def lent_to(self, folder: str) -> list[str]:
        return [path for path in self._lent if path.startswith(folder)]

    def take_back(self, path: str) -> None:
        """Only once its child has ended. A file that was changed stays, to go with the folder."""
        source, stamp = self._lent.pop(path)
        with suppress(OSError):
            if source not in self._shelved and _stamp(path) == stamp:
                folder = tempfile.mkdtemp(dir=self._launcher.root)
                self._shelved[source] = shutil.move(path, folder)

    def clear(self) -> None:
        while self._shelved:
            scratch.remove(os.path.dirname(self._shelved.popitem()[1]))

    def _is_safe(self) -> bool:
        return _GUARDS.issubset(self._launcher.protections) and _shows_writes(self._launcher.root)


def _stamp(path: str) -> object:
    found = os.lstat(path)
    return found.st_ino, found.st_nlink, found.st_mode, found.st_size, found.st_mtime_ns


@cache
def _shows_writes(folder: str) -> bool:
    """Whether a write through a memory map changes a file's time here. On tmpfs it may not."""
    import mmap  # which a browser lacks

    with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
        file.write(b"\0")
        os.utime(file.fileno(), (0, 0))
        with mmap.mmap(file.fileno(), 1) as mapped:
            mapped[0] += 1
        return os.fstat(file.fileno()).st_mtime > 0
