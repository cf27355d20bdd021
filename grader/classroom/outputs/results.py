"""results/STUDENT.json, and what a student may be told of their result."""

import json
from typing import Any

import msgspec

from grader.classroom.marking.final import FinalGrade, GradebookRow
from grader.classroom.marking.lateness import duration
from grader.classroom.records import ExerciseInfo
from grader.classroom.storage.reports import SubmissionResult
from grader.report import Report
from grader.report.json import error_json, to_json
from grader.report.redaction import redact

_FAULT = "Your work could not be graded. That is no fault of yours, and it is not a zero."


def students_report(info: ExerciseInfo, result: SubmissionResult) -> Report:
    """Return the report without hidden detail, unless the course is for self-study."""
    return result.report if info.self_study else redact(result.report)


def why_not_graded(row: GradebookRow) -> str:
    """Return what to tell a student whose work has no report.

    An error of the exercise or the grader is not passed on, since it may quote a hidden check.
    """
    return row.note if row.status == "needs_review" else _FAULT


def lateness_in_words(row: GradebookRow) -> str:
    """Say how late the work was: by the late policy, or else by the LMS's own word."""
    lateness = row.final.lateness
    if lateness.note or not lateness.late:
        return lateness.note
    how_late = f"{duration(lateness.seconds)} late" if lateness.seconds else "late"
    return f"The LMS says that this was {how_late}. No due time is set, so it costs nothing."


def result_json(info: ExerciseInfo, row: GradebookRow, result: SubmissionResult | None) -> bytes:
    """Return what `grade --json` prints, with `final` added if there is more to the grade."""
    if result:
        document = msgspec.to_builtins(students_report(info, result))
    else:
        notes = why_not_graded(row).splitlines()
        document = json.loads(error_json(row.status, notes, info.exercise))
    final = row.final
    if final.items or final.total or final.bonus or final.lateness.note or final.excused:
        document["final"] = _final_fields(final)
    return f"{to_json(document)}\n".encode()


def _final_fields(final: FinalGrade) -> dict[str, Any]:
    more: dict[str, Any] = {"questions": final.questions} if final.questions else {}
    if final.bonus:
        more["bonus"] = {"points": final.bonus_points, "comment": final.bonus.comment}
    return {
        "status": final.state,
        "raw_score": final.raw,
        "penalty": final.penalty,
        "score": final.score,
        "out_of": final.out_of,
        "lateness": final.lateness.note,
        "comment": final.total.comment if final.total else "",
        "marked_by_model": final.marked_by_model,
        "marks": [
            {
                "name": item.name,
                "points": None if item.stale else item.points,
                "out_of": item.worth,
                "comment": item.comment,
            }
            for item in final.items
            if item.points is not None or item.comment or not item.by_model
        ],
        **more,
    }
