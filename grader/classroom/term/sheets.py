"""Each exercise's final grades, read from its class folder."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import structs

from grader.classroom.marking.decisions import refuse_decisions_in
from grader.classroom.marking.final import GradebookRow
from grader.classroom.records import ExerciseInfo
from grader.classroom.storage.folder import GRADES_FILE, open_class
from grader.classroom.storage.old_folders import read_old_folder
from grader.classroom.storage.reports import REPORTS_FILE
from grader.classroom.storage.served import ServedState
from grader.classroom.storage.store import STORE_FILE
from grader.errors import UsageError


@dataclass(frozen=True)
class GradeSheet:
    """One exercise's final grades."""

    name: str  # unique in the gradebook
    path: Path
    info: ExerciseInfo
    rows: list[GradebookRow]


def read_sheets(paths: Sequence[Path]) -> list[GradeSheet]:
    """Read the grades in each class folder.

    A folder that holds class folders stands for them all. One UsageError lists every problem.
    """
    folders = [folder for path in paths for folder in _class_folders(path)]
    sheets, problems = [], []
    for folder in {folder.resolve(): folder for folder in folders}.values():
        try:
            sheets.append(_read(folder))
        except UsageError as error:
            problems.append(str(error))
    if problems:
        raise UsageError("\n".join(problems))
    for name, times in Counter(sheet.info.exercise for sheet in sheets).items():
        if times > 1:
            sheets = [_by_folder(sheet) if sheet.name == name else sheet for sheet in sheets]
    return sheets


def is_class_folder(path: Path) -> bool:
    """Return whether `grade class` of any version, or `grade serve`, wrote this folder."""
    has_files = (path / REPORTS_FILE).is_file() or (path / STORE_FILE).is_file()
    return has_files or _is_old(path) or bool(ServedState(path).server)


def _is_old(path: Path) -> bool:
    return (path / GRADES_FILE).is_file() and not (path / REPORTS_FILE).is_file()


def _class_folders(path: Path) -> list[Path]:
    if is_class_folder(path):
        return [path]
    if inside := sorted(filter(is_class_folder, path.iterdir())):
        refuse_decisions_in(path)
    return inside or [path]


def _read(path: Path) -> GradeSheet:
    if _is_old(path):
        info, rows = read_old_folder(path)
        return GradeSheet(info.exercise, path, info, rows)
    ServedState(path).wait_until_current()
    with open_class(path) as folder:
        return GradeSheet(folder.info.exercise, path, folder.info, folder.rows)


def _by_folder(sheet: GradeSheet) -> GradeSheet:
    """Name a sheet after its folder, for an exercise that was set twice."""
    name = sheet.path.as_posix()
    return replace(sheet, name=name, info=structs.replace(sheet.info, title=name))
