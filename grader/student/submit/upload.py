"""Choosing what to send. Several files travel as one zip."""

import io
import os
from collections.abc import Collection, Mapping
from pathlib import Path
from posixpath import splitext
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from grader.errors import UsageError
from grader.exercise import Exercise, layout
from grader.report.receipt import UPLOAD_MB
from grader.submission.archives import STUDENT_FILES
from grader.submission.assembling import imported_names
from grader.submission.files import File, files_in, is_named_for
from grader.submission.reading import read_submission

_CODE = ".py", ".ipynb"


class Upload(NamedTuple):
    """The one file that is sent, and the student's names for what it holds."""

    name: str
    content: bytes
    holds: list[str]


def upload_of(name: str, exercise: Exercise | None, path: Path | None, asked: list[str]) -> Upload:
    """Return the work at a path, or else that in the exercise's folder.

    With no copy of the `exercise`, only the files that it `asked` for are known of it.
    """
    try:
        if exercise and (path is None or path.resolve() == exercise.folder.resolve()):
            return _as_graded(exercise, None)
        assert path
        if path.is_dir():
            return _folder(name, path, exercise)
        if path.suffix.lower() == ".zip":
            return Upload(path.name, _read([_file(path)])[path.name], [path.name])
        # `grade` leaves out the neighbours of a file with another name, as they may be classmates'.
        if exercise and (is_named_for(exercise, path.name) or exercise.may_lack_main_file):
            return _as_graded(exercise, path)
        return _with_neighbours(name, path, asked)
    except OSError as error:
        raise UsageError(f"{error.filename} can't be read: {error.strerror}.") from error


def _as_graded(exercise: Exercise, path: Path | None) -> Upload:
    """Return just the files that `grade` would grade."""
    submission = read_submission(exercise, path)
    contents, holds = dict(submission.files), list(submission.files)
    if submission.has_main_file:
        holds.insert(0, submission.filename)
        folder = path.parent if path else exercise.folder
        suffix = ".ipynb" if submission.is_notebook else ".py"
        source = (folder / submission.filename).read_bytes() if submission.is_notebook else None
        keeps_name = not contents and submission.filename.lower().endswith(suffix)
        main = submission.filename if keeps_name else exercise.name + suffix
        contents[main] = source or submission.source
    return _packed(exercise.name, contents, holds)


def _folder(name: str, folder: Path, exercise: Exercise | None) -> Upload:
    found = files_in(folder, layout.secrets(exercise) if exercise else [])
    top = folder.resolve().name  # it may be a package
    contents = _read([file.at(top, *file.parts) for file in found if file.parts[-1]])
    return _packed(name, contents, [path.removeprefix(f"{top}/") for path in contents])


def _with_neighbours(name: str, path: Path, asked: list[str]) -> Upload:
    """Return a file with those beside it that the exercise asks for, or that its code names."""
    contents = _read([_file(path)])
    tops, own_names = {each.split("/")[0] for each in asked}, {name + suffix for suffix in _CODE}
    is_main = path.suffix.lower() in _CODE and path.name not in tops
    unsent = {*os.listdir(path.parent)} - {
        path.name,
        "provided.py",
        *(own_names if is_main else ()),
    }
    while needed := unsent & (tops | own_names | _named_in(contents, unsent)):
        unsent -= needed
        found = files_in(path.parent, [], needed.__contains__)
        contents |= _read([file for file in found if file.readable and file.parts[-1]])
    holds = list(contents)
    if len(contents) > 1 and is_main:  # so that no other is taken for the answer
        contents[name + path.suffix.lower()] = contents.pop(path.name)
    return _packed(name, contents, holds)


def _named_in(contents: Mapping[str, bytes], entries: set[str]) -> set[str]:
    """Return those of a folder's entries that the code imports, or has the name of."""
    code = b"\n".join(map(_code_of, contents, contents.values()))
    modules = imported_names(code)
    imported = {entry for entry in entries if entry.removesuffix(".py") in modules}
    data = (entry for entry in entries if splitext(entry)[1] not in ("", *_CODE))
    return imported | {entry for entry in data if os.fsencode(entry) in code}


def _code_of(path: str, content: bytes) -> bytes:
    if path.lower().endswith(".ipynb"):  # its lines of code are JSON's strings
        return content.replace(b"\\n", b"\n").replace(b'"', b" ")
    return content if path.lower().endswith(".py") else b""


def _file(path: Path) -> File:
    return File((path.name,), path.stat().st_size, path.read_bytes)


def _read(files: Collection[File]) -> dict[str, bytes]:
    if len(files) > STUDENT_FILES or sum(file.size for file in files) > UPLOAD_MB * 10**6:
        limit = f"{UPLOAD_MB} MB, in up to {STUDENT_FILES:,} files"
        raise UsageError(f"That is too much to hand in. The limit is {limit}.")
    return {file.path: file.read() for file in files}


def _packed(name: str, contents: Mapping[str, bytes], holds: list[str]) -> Upload:
    if len(contents) == 1 and "/" not in (only := next(iter(contents))):
        return Upload(only, contents[only], holds)
    stream = io.BytesIO()
    with ZipFile(stream, "w") as archive:
        for path, content in contents.items():
            archive.writestr(ZipInfo(path), content, ZIP_DEFLATED)
    return Upload(f"{name}.zip", stream.getvalue(), holds)
