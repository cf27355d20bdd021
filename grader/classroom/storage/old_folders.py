"""The grades in a class folder that has no reports.sqlite, as earlier versions left it.

They can join a gradebook though the download is long gone. The folder is not changed.
"""

import csv
import io
import json
from pathlib import Path, PurePosixPath

import msgspec

from grader.classroom.cells import from_inert
from grader.classroom.marking.final import GradebookRow, final_grade
from grader.classroom.marking.late_file import LATE_FILE
from grader.classroom.marking.lateness import LatePolicy
from grader.classroom.marking.marks import MARKS_FILE
from grader.classroom.records import ExerciseInfo, Student
from grader.classroom.storage.folder import GRADES_FILE
from grader.errors import UsageError
from grader.report import Report
from grader.text import decode_utf8

_LMS_BY_FILE = {"canvas_import.csv": "canvas", "moodle_worksheet.csv": "moodle"}


def read_old_folder(path: Path) -> tuple[ExerciseInfo, list[GradebookRow]]:
    """Read who is in the class from grades.csv, and their scores from results/."""
    remedy = f"Run `grade class` with `--out {path}` once more."
    for name in (MARKS_FILE, LATE_FILE):
        if (path / name).exists():
            raise UsageError(f"{path / name} can't be applied to this folder as it is. {remedy}")
    try:
        info, rows = _read(path)
    except (OSError, ValueError, LookupError, TypeError, csv.Error, msgspec.MsgspecError) as error:
        raise UsageError(
            f"{path} is not as `grade class` left it ({type(error).__name__}: {error}). {remedy}"
        ) from error
    # A row's `max_score` leaves out unmarked items. If every row has some, no row has the maximum.
    if all(row.final.unmarked for row in rows):
        raise UsageError(f"{path} has items that are left to a person. {remedy} Then mark them.")
    return info, rows


def _read(path: Path) -> tuple[ExerciseInfo, list[GradebookRow]]:
    text = decode_utf8((path / GRADES_FILE).read_bytes())
    lines = list(csv.DictReader(io.StringIO(text, newline="")))
    lms = next((lms for name, lms in _LMS_BY_FILE.items() if (path / name).exists()), "")
    out_of = max(float(line["max_score"]) for line in lines)
    rows, exercise, title = [], "", ""
    for line in lines:
        page = PurePosixPath(from_inert(line["feedback"])).stem
        document = json.loads((path / f"results/{page}.json").read_bytes())
        exercise, title = document["exercise"], document.get("title") or title
        report = msgspec.convert(document, Report) if document["status"] == "graded" else None
        row = _row(line, page, lms, report, out_of)
        if (float(line["score"]) if line["score"] else None) != _rounded(row.score):
            raise UsageError(
                f"{path / GRADES_FILE} was edited: the checks gave {row.student.key} another "
                f"score. Put the change in {MARKS_FILE}, and run `grade class` once more."
            )
        rows.append(row)
    info = ExerciseInfo(exercise=exercise, title=title or exercise, checks=[], max_score=out_of)
    return info, rows


def _row(
    line: dict[str, str], page: str, lms: str, report: Report | None, out_of: float
) -> GradebookRow:
    key, name, lms_id = (from_inert(line[column]) for column in ("student", "name", "lms_id"))
    own_lms = lms or ("blackboard" if lms_id and line["submitted"] else "")
    student = Student(key, name, own_lms if lms_id else "", lms_id if own_lms else "")
    return GradebookRow(
        student=student,
        page=page,
        status=line["status"],
        score=report.score if report else None,
        max_score=out_of,
        note=from_inert(line["note"]),
        report=report,
        final=final_grade(student, report, {}, LatePolicy(), out_of),
    )


def _rounded(score: float | None) -> float | None:
    return None if score is None else round(score, 6)
