"""Class folders made from data, so that tests of marks and gradebooks need run no code."""

import csv

from grader.classroom.marking.decisions import Decisions
from grader.classroom.marking.final import GradebookRow
from grader.classroom.records import ExerciseInfo, ListedCheck, Student
from grader.classroom.storage.folder import open_class
from grader.classroom.storage.reports import SubmissionResult, draft_reports
from grader.report import CheckResult, Report

SUMS = ListedCheck("Sums", "case", False, "visible/case/Sums", 6)
ESSAY = ListedCheck("Essay", "rubric", False, "visible/rubric/test_essay", 4)


def graded_folder(path, scores, checks=(SUMS, ESSAY), work="first", **info):
    """`scores` pairs each student, or their key, with what `Sums` gave. None is not graded."""
    path.mkdir(parents=True, exist_ok=True)
    out_of = sum(check.points for check in checks)
    info = {"exercise": path.name, "title": path.name.title()} | info
    info = ExerciseInfo(checks=list(checks), max_score=out_of, **info)
    pairs = scores.items() if isinstance(scores, dict) else scores
    with draft_reports(path) as draft:
        rows = [_row(draft, info, student, score, work) for student, score in pairs]
        draft.keep_class(info, rows)
        decisions = Decisions(path, info, [row.student for row in rows])
        draft.put_in_place(path)
        decisions.note_work(rows)
    return path


def _row(draft, info, student, score, work):
    student = Student(student) if isinstance(student, str) else student
    if score is None:
        note = student.doubt or "Several files could be the answer."
        return GradebookRow(student, student.key, "needs_review", None, info.max_score, note)
    results = [
        CheckResult(name, kind, hidden, "pending", 0, 0, id=id, pending_points=points)
        if kind == "rubric"
        else CheckResult(
            name, kind, hidden, "passed" if score == points else "failed", score, points, id=id
        )
        for name, kind, hidden, id, points, *_ in info.checks
    ]
    most = sum(result.max_score for result in results)
    report = Report(
        exercise=info.exercise, score=score, max_score=most, passed=score == most, checks=results
    )
    key = f"{work}-{score}"
    draft.keep_result(key, SubmissionResult(report))
    return GradebookRow(student, student.key, "graded", score, most, "", "a.py", key, key, report)


def finals(path):
    with open_class(path) as folder:
        return {row.student.key: row.final for row in folder.rows}


def table(path):
    """A CSV file's rows, by their first cell."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {next(iter(row.values())): row for row in csv.DictReader(file)}
