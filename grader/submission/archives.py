"""Opens zips, and a class's download, within limits. Nothing is ever unpacked to the disk."""

import io
import re
import stat
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO

from grader.errors import UsageError
from grader.submission.files import (
    DAMAGE,
    File,
    Unusable,
    composed,
    empty_folder,
    files_in,
    is_clutter,
    unreadable,
)

DOWNLOAD_FILES, DOWNLOAD_MB = 200_000, 4_000
STUDENT_FILES, STUDENT_MB = 1_000, 50


@contextmanager
def open_download(path: Path, leave_out: Collection[Path] = ()) -> Iterator[list[File]]:
    """List the files of a folder or a zip, which can be read until the block ends."""
    if path.is_dir():
        yield files_in(path, leave_out)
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


def open_zips(files: list[File]) -> list[File]:
    """Return one student's files, with each zip seen as a folder. Zips in those stay shut."""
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


def _members(name: str, stream: IO[bytes], limit: int) -> list[File]:
    """List a zip's files, or raise Unusable if it is damaged or has more than `limit`."""
    too_many = Unusable(f"{name} holds more than {limit:,} files.")
    try:
        # ZipFile parses the whole index before it can be counted, so first ask the end record.
        end = vars(zipfile)["_EndRecData"](stream)
        if end and (end[4] > limit or end[5] > limit * 1000):  # entries, and the index's bytes
            raise too_many
        archive = zipfile.ZipFile(stream)
    except DAMAGE as error:
        raise Unusable(f"{name} is not a zip file, or is damaged.") from error
    if len(archive.infolist()) > limit:
        raise too_many
    files, folders = [], []
    for member in archive.infolist():
        path = _name(member)
        parts = tuple(part for part in re.split(r"[/\\]", path) if part not in ("", ".", ".."))
        if not parts or any(map(is_clutter, parts)):
            continue
        if path.endswith(("/", "\\")):
            folders.append(parts)
        elif stat.S_ISLNK(member.external_attr >> 16):
            files.append(unreadable(parts, "links and special files are not followed"))
        elif member.flag_bits & 1:
            files.append(unreadable(parts, "it has a password"))
        elif member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # zipfile can't bound what the other methods unpack to.
            files.append(unreadable(parts, "it is packed by a method other than Deflate"))
        else:
            files.append(File(parts, member.file_size, partial(_unpack, archive, member)))
    used = {file.parts[:depth] for file in files for depth in range(min(len(file.parts), 30))}
    return files + [empty_folder(parts) for parts in folders if parts not in used]


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as stream:
        return stream.read(member.file_size + 1)  # a plain read() would inflate a lie in full


def _name(member: zipfile.ZipInfo) -> str:
    if not member.flag_bits & 0x800:  # macOS and Info-ZIP write UTF-8 without saying so
        with suppress(UnicodeError):
            return composed(member.filename.encode("cp437").decode())
    return composed(member.filename)
