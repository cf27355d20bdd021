"""A class folder's final grades, read once for each state of its files.

A whole class asks for them as soon as marks are published.
"""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from grader.classroom.marking.decisions import decisions_version
from grader.classroom.marking.final import GradebookRow
from grader.classroom.records import ExerciseInfo
from grader.classroom.storage.folder import open_class
from grader.classroom.storage.reports import REPORTS_FILE
from grader.errors import UsageError
from grader.storage import file_version


class FinalGrades(NamedTuple):
    """The exercise, and each student's row by their key."""

    info: ExerciseInfo
    rows: dict[str, GradebookRow]


def final_grades(folder: Path) -> FinalGrades | None:
    """Return a folder's grades, or None if it is not written yet or its files need mending."""
    return _read(folder, (file_version(folder / REPORTS_FILE), decisions_version(folder)))


@lru_cache(maxsize=32)
def _read(folder: Path, versions: object) -> FinalGrades | None:
    try:
        with open_class(folder) as graded:
            return FinalGrades(graded.info, {row.student.key: row for row in graded.rows})
    except UsageError:
        return None
