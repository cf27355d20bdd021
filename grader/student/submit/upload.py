"""Choosing what to send. Several files travel as one zip."""

import io
import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from grader.errors import UsageError
from grader.exercise import Exercise, layout
from grader.report.receipt import UPLOAD_MB
from grader.student.submit.neighbours import CODE, entries_of, linked_in, named_in, place_of
from grader.submission.archives import STUDENT_FILES
from grader.submission.files import File, composed, files_in, is_named_for
from grader.submission.reading import is_working_folder, read_submission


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
            return _as_graded(exercise, exercise.folder)
        assert path
        if exercise and is_working_folder(exercise, path):
            return _as_graded(exercise, path)
        if path.is_dir():
            return _folder(name, path, exercise)
        if path.suffix.lower() == ".zip":
            return Upload(path.name, _read([_file(path)])[path.name], [path.name])
        # `grade` leaves out the neighbours of a file with another name: they may be classmates'.
        if exercise and (is_named_for(exercise, path.name) or exercise.may_lack_main_file):
            return _as_graded(exercise, path)
        return _with_neighbours(name, path, asked)
    except OSError as error:
        raise UsageError(f"{error.filename} can't be read: {error.strerror}.") from error


def _as_graded(exercise: Exercise, path: Path) -> Upload:
    """Return the files that `grade` would grade, and those that an essay links to."""
    submission, folder = read_submission(exercise, path), path if path.is_dir() else path.parent
    contents = dict(submission.files)
    contents |= _read_entries(folder, linked_in(contents, {*os.listdir(folder)} - {*contents}))
    holds = list(contents)
    if submission.has_main_file:
        holds.insert(0, submission.filename)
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
    """Return a file with those beside it that the exercise asks for, or that the work names."""
    folder, stands_for = place_of(path, name, asked)
    contents, holds = {stands_for: _read([_file(path)])[path.name]}, [path.name]
    mains, entries = {name + suffix for suffix in CODE}, entries_of(folder)
    wanted = mains | {each.split("/")[0] for each in asked}
    unsent = {known for known, entry in entries.items() if entry != path.name}
    unsent -= {"provided.py", *(mains if stands_for in mains else [stands_for])}
    while needed := unsent & (wanted | named_in(contents, unsent)):
        unsent -= needed
        found = _read_entries(folder, {entries[each] for each in needed})
        holds += [each for each in found if each not in contents]
        contents = found | contents
    if len(contents) == 1 and stands_for in mains:
        return Upload(path.name, contents[stands_for], holds)
    return _packed(name, contents, holds)


def _read_entries(folder: Path, entries: set[str]) -> dict[str, bytes]:
    found = files_in(folder, [], {composed(entry) for entry in entries}.__contains__)
    return _read([file for file in found if file.readable and file.parts[-1]])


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
