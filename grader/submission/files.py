"""Listing folders and zips. Files are read into memory when needed, so no path is ever written."""

import io
import os
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO

from grader.errors import UsageError

DOWNLOAD_FILES, DOWNLOAD_MB = 200_000, 4_000
STUDENT_FILES, STUDENT_MB = 1_000, 50

_CLUTTER = {"__MACOSX", "__pycache__", "site-packages", "node_modules", "Thumbs.db", "desktop.ini"}
_DAMAGE = (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError)


class Unusable(UsageError):
    """A person has to look at this student's files. The message says why."""


@dataclass(frozen=True, slots=True)
class File:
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
        except _DAMAGE as error:
            reason = getattr(error, "strerror", None) or error
            raise Unusable(f"{self.path} can't be read: {reason}.") from error

    def at(self, *parts: str) -> "File":
        return replace(self, parts=parts)


@contextmanager
def open_download(path: Path, leave_out: Collection[Path] = ()) -> Iterator[list[File]]:
    """The files of the class's folder or zip."""
    if path.is_dir():
        yield list(_walk(path.resolve(), (), _real(leave_out)))
        return
    # Only the packed size counts here: what one student's file unpacks to must not stop the rest.
    if path.stat().st_size > DOWNLOAD_MB * 10**6:
        raise UsageError(f"{path} is over {DOWNLOAD_MB:,} MB. Unpack it, and give the folder.")
    with path.open("rb") as stream:
        try:
            files = _members(str(path), stream, DOWNLOAD_FILES)
        except Unusable as error:
            raise UsageError(f"{error} Give the LMS's zip or a folder of submissions.") from error
        yield files


def files_called(folder: Path, wanted: Callable[[str], bool], leave_out: list[Path]) -> list[File]:
    """Those of a folder's entries whose names are wanted, with all that is in them."""
    return list(_walk(folder.resolve(), (), _real(leave_out), wanted))


def _real(paths: Collection[Path]) -> set[str]:
    return {os.fspath(path.resolve()) for path in paths}


def open_zips(files: list[File]) -> list[File]:
    """One student's files, with each zip among them seen as a folder. Zips in those stay shut."""
    opened = [file for file in files if not _is_zip(file)]
    _keep_within_limits(files)
    for file in filter(_is_zip, files):
        members = _members(file.path, io.BytesIO(file.read()), STUDENT_FILES)
        opened += [member.at(*file.parts, *member.parts) for member in members]
        _keep_within_limits(opened)
    return opened


def _is_zip(file: File) -> bool:
    return file.parts[-1].lower().endswith(".zip")


def _keep_within_limits(files: list[File]) -> None:
    if len(files) > STUDENT_FILES:
        raise Unusable(f"There are more than {STUDENT_FILES:,} files.")
    if sum(file.size for file in files) > STUDENT_MB * 10**6:
        raise Unusable(f"The files come to more than {STUDENT_MB} MB.")


def _walk(
    folder: Path, above: tuple[str, ...], leave_out: set[str], wanted: Callable[[str], bool] = bool
) -> Iterator[File]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        if not above:
            raise UsageError(f"{folder} can't be read: {error.strerror}.") from error
        yield _refused(above, error.strerror or "it is closed")
        return
    for entry in entries:
        parts = (*above, _composed(os.fsencode(entry.name).decode(errors="backslashreplace")))
        if _is_clutter(entry.name) or entry.path in leave_out or not wanted(parts[-1]):
            continue
        if entry.is_file(follow_symlinks=False):
            yield File(parts, entry.stat().st_size, partial(_read, entry.path))
        elif not entry.is_dir(follow_symlinks=False):
            yield _refused(parts, "links and special files are not followed")
        elif len(parts) > 30:
            yield _refused(parts, "it lies more than 30 folders deep")
        else:
            inside = list(_walk(Path(entry.path), parts, leave_out))
            yield from inside or [_empty_folder(parts)]


def _read(path: str) -> bytes:
    return Path(path).read_bytes()


def _members(name: str, stream: IO[bytes], limit: int) -> list[File]:
    too_many = Unusable(f"{name} holds more than {limit:,} files.")
    try:
        # ZipFile parses the whole index before it can be counted, so first ask the end record.
        end = vars(zipfile)["_EndRecData"](stream)
        if end and (end[4] > limit or end[5] > limit * 1000):  # entries, and the index's bytes
            raise too_many
        archive = zipfile.ZipFile(stream)
    except _DAMAGE as error:
        raise Unusable(f"{name} is not a zip file, or is damaged.") from error
    if len(archive.infolist()) > limit:
        raise too_many
    files, folders = [], []
    for member in archive.infolist():
        path = _name(member)
        parts = tuple(part for part in re.split(r"[/\\]", path) if part not in ("", ".", ".."))
        if not parts or any(map(_is_clutter, parts)):
            continue
        if path.endswith(("/", "\\")):
            folders.append(parts)
        elif stat.S_ISLNK(member.external_attr >> 16):
            files.append(_refused(parts, "links and special files are not followed"))
        elif member.flag_bits & 1:
            files.append(_refused(parts, "it has a password"))
        elif member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # zipfile can't bound what the other methods unpack to.
            files.append(_refused(parts, "it is packed by a method other than Deflate"))
        else:
            files.append(File(parts, member.file_size, partial(_unpack, archive, member)))
    used = {file.parts[:depth] for file in files for depth in range(min(len(file.parts), 30))}
    return files + [_empty_folder(parts) for parts in folders if parts not in used]


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as stream:
        return stream.read(member.file_size + 1)  # a plain read() would inflate a lie in full


def _name(member: zipfile.ZipInfo) -> str:
    if not member.flag_bits & 0x800:  # macOS and Info-ZIP write UTF-8 without saying so
        with suppress(UnicodeError):
            return _composed(member.filename.encode("cp437").decode())
    return _composed(member.filename)


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name in _CLUTTER


def _empty_folder(parts: tuple[str, ...]) -> File:
    """A nameless file keeps the folder in sight, for it may be all that a student handed in."""
    return File((*parts, ""), 0, bytes)


def _refused(parts: tuple[str, ...], reason: str) -> File:
    def refuse() -> bytes:
        raise OSError(reason)

    return File(parts, 0, refuse, readable=False)
