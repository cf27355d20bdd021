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
# With these a child can't reach a kept file, set a file's time, or leave a process that writes on.
_GUARDS = {"landlock", "seccomp"}
_BACKDATED_SECONDS = 60  # so that a write changes the time, however coarse the clock


class DataFileCache:
    """The data files of one submission's children. Each has a copy, never the course's own."""

    def __init__(self, launcher: Launcher) -> None:
        self._launcher = launcher
        self._kept: dict[Path, str] = {}  # by the course's file
        self._lent: dict[str, tuple[Path, object]] = {}  # by place: the course's file, and a stamp

    def lend(self, source: Path, target: str) -> None:
        """Put a copy of `source` at `target`."""
        if kept := self._kept.pop(source, None):
            os.rename(kept, target)
            os.rmdir(os.path.dirname(kept))
        else:
            shutil.copyfile(source, target)
        if os.path.getsize(target) >= LEAST_BYTES and self._is_safe():
            os.utime(target, (time.time() - _BACKDATED_SECONDS,) * 2)
            self._lent[target] = source, _stamp(target)

    def lent_to(self, folder: str) -> list[str]:
        """Return the files in this folder that may be taken back."""
        return [path for path in self._lent if path.startswith(folder)]

    def take_back(self, path: str) -> None:
        """Keep a file for the next child, if it is unchanged. Its child must have ended."""
        source, stamp = self._lent.pop(path)
        with suppress(OSError):
            if source not in self._kept and _stamp(path) == stamp:
                folder = tempfile.mkdtemp(dir=self._launcher.root)
                self._kept[source] = shutil.move(path, folder)

    def clear(self) -> None:
        """Remove the files that are being kept."""
        while self._kept:
            scratch.remove(os.path.dirname(self._kept.popitem()[1]))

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
