"""Files that were handed in: listing those of a folder, and what their names say."""

import os
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from posixpath import splitext

from grader.errors import UsageError
from grader.exercise import Exercise
from grader.text import first_few

DAMAGE = (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError)

# What Canvas, browsers and file managers add to a name that is taken.
_COPY_SUFFIX = re.compile(r"( ?\(\d+\)|-\d+|-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}| \d+){1,3}$")
_CLUTTER = {"__MACOSX", "__pycache__", "site-packages", "node_modules", "Thumbs.db", "desktop.ini"}


class Unusable(UsageError):
    """A student's files can't be graded until a person has looked. The message says why."""


@dataclass(frozen=True, slots=True)
class File:
    """A file in a folder or a zip. Its content is read only when it is needed."""

    parts: tuple[str, ...]
    size: int
    load: Callable[[], bytes]
    readable: bool = True

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    def read(self) -> bytes:
        try:
            return self.load()
        except DAMAGE as error:
            reason = getattr(error, "strerror", None) or error
            raise Unusable(f"{self.path} can't be read: {reason}.") from error

    def at(self, *parts: str) -> "File":
        """Return the same file under another path."""
        return replace(self, parts=parts)


# Given a test of names, the files beside a submission whose name passes it, or that lie in a folder
# whose name does. Their paths start at the submission's folder.
Beside = Callable[[Callable[[str], bool]], list[File]]


def files_in(
    folder: Path, leave_out: Collection[Path], wanted: Callable[[str], bool] = bool
) -> list[File]:
    """List a folder's files at any depth. `wanted` chooses among the names at its top."""
    real_paths = {os.fspath(path.resolve()) for path in leave_out}
    return list(_walk(folder.resolve(), (), real_paths, wanted))


def _walk(
    folder: Path, above: tuple[str, ...], leave_out: set[str], wanted: Callable[[str], bool] = bool
) -> Iterator[File]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        if not above:
            raise UsageError(f"{folder} can't be read: {error.strerror}.") from error
        yield unreadable(above, error.strerror or "it is closed")
        return
    for entry in entries:
        parts = (*above, composed(os.fsencode(entry.name).decode(errors="backslashreplace")))
        if is_clutter(entry.name) or entry.path in leave_out or not wanted(parts[-1]):
            continue
        if entry.is_file(follow_symlinks=False):
            yield File(parts, entry.stat().st_size, partial(_read, entry.path))
        elif not entry.is_dir(follow_symlinks=False):
            yield unreadable(parts, "links and special files are not followed")
        elif len(parts) > 30:
            yield unreadable(parts, "it lies more than 30 folders deep")
        else:
            inside = list(_walk(Path(entry.path), parts, leave_out))
            yield from inside or [empty_folder(parts)]


def _read(path: str) -> bytes:
    return Path(path).read_bytes()


def composed(text: str) -> str:
    """Write accents in one way. macOS may store them as separate characters."""
    return unicodedata.normalize("NFC", text)


def is_clutter(name: str) -> bool:
    """Whether a file or a folder was left by a tool or the system, and is no one's work."""
    return name.startswith(".") or name in _CLUTTER


def empty_folder(parts: tuple[str, ...]) -> File:
    """Return a nameless file that keeps a folder in sight: it may be all that was handed in."""
    return File((*parts, ""), 0, bytes)


def unreadable(parts: tuple[str, ...], reason: str) -> File:
    """Return a file that gives this reason when it is read."""

    def refuse() -> bytes:
        raise OSError(reason)

    return File(parts, 0, refuse, readable=False)


def is_named_for(exercise: Exercise, filename: str) -> bool:
    """Whether a file has the exercise's name, as `Total.ipynb` and `total (2).py` have `total`."""
    stems = [splitext(name)[0].casefold() for name in (filename, original_name(filename))]
    return exercise.name.casefold() in stems


def original_name(name: str) -> str:
    """Return a file's name without what was added to make it unique, such as " (2)"."""
    stem, suffix = splitext(name)
    return _COPY_SUFFIX.sub("", stem) + suffix


def listed(files: list[File]) -> str:
    """Name the first few of these files, for a message."""
    return first_few(sorted(file.path[-200:] for file in files), 5)


def folder_of_declared(exercise: Exercise, parts: tuple[str, ...]) -> tuple[str, ...] | None:
    """Return the nearest folder from which a file of the work has the path of a declared one."""
    if not (parts[-1].endswith(".py") or exercise.is_written_work):
        return None
    for depth in reversed(range(len(parts))):
        path = "/".join(parts[depth:])
        if exercise.declares(path) or exercise.declares(original_name(path)):
            return parts[:depth]
    return None
