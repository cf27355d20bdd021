"""Reads work that came as a folder, a zip or one student's part of a class's download."""

from collections.abc import Callable
from pathlib import Path
from posixpath import splitext

from grader.exercise import Exercise, layout
from grader.submission import Submission
from grader.submission.archives import open_download, open_zips
from grader.submission.assembling import assemble, with_own_data, without_main_file
from grader.submission.essay_file import with_essay_named
from grader.submission.files import File
from grader.submission.locating import locate
from grader.submission.tests_file import with_tests_named


def from_upload(exercise: Exercise, path: Path) -> Submission:
    """Find and read the work in a folder or a zip, wherever in it that lies."""
    with open_download(path, leave_out=layout.secrets(exercise)) as files:
        name = path.resolve().name
        if name in exercise.packages:  # it may be the package itself
            files = [file.at(name, *file.parts) for file in files]
        return from_files(exercise, files)[1]


def from_files(
    exercise: Exercise, files: list[File], rename: bool = False
) -> tuple[str, Submission]:
    """Find the work among one student's files. Return the graded file's path, and the work.

    With `rename` it goes by the exercise's name, so that identical files can share one report.
    """
    files = [file for file in open_zips(files) if file.parts[-1]]
    files = with_essay_named(exercise, with_tests_named(exercise, files))
    folder, chosen = locate(exercise, files)
    depth = len(folder)
    near = [file for file in files if file.parts[:depth] == folder]
    near = [file.at(*file.parts[depth:]) for file in near if file.parts[depth:] and file != chosen]

    def beside(wanted: Callable[[str], bool]) -> list[File]:
        return [file for file in near if wanted(file.parts[0])]

    if chosen is None:
        submission = with_own_data(exercise, without_main_file(exercise, beside), beside)
        return "/".join([*folder, submission.filename]), submission
    filename = exercise.name + splitext(chosen.path)[1].lower() if rename else chosen.parts[-1]
    submission = assemble(exercise, filename, chosen.read(), beside)
    return chosen.path, with_own_data(exercise, submission, beside)
