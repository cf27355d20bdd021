"""One exercise's rows, and grades.csv."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from grader.classroom.cells import csv_bytes, inert, number
from grader.classroom.marking.final import FinalGrade
from grader.classroom.student import Student
from grader.report import Report

GRADES_FILE = "grades.csv"


@dataclass(frozen=True, slots=True)
class GradebookRow:
    """A student, and what came of their submission."""

    student: Student
    page: str  # the stem of this student's files in results/ and feedback/
    status: str
    score: float | None  # from the checks alone
    max_score: float
    note: str = ""
    file: str = ""
    submission: str = ""  # the key of the whole result, if anything could be graded
    work: str = ""  # changes with what was handed in, and is empty for nothing
    report: Report | None = None  # bare: it has no messages, details or exhibits
    final: FinalGrade = field(default_factory=FinalGrade)

    @property
    def notes(self) -> str:
        """The note on the result, those on the student's files, and any on stale marks."""
        notes = [self.note, *self.student.notes]
        if stale := self.final.stale:
            notes.append(f"The work has changed since this was marked: {', '.join(stale)}.")
        return " ".join(notes).strip()


def grades_csv(rows: Sequence[GradebookRow]) -> bytes:
    """The whole class, with an empty cell for each score that is not known."""
    header = "student score max_score status name lms_id late submitted file feedback note"
    header += " raw_score penalty final_score out_of final_status unmarked lateness"
    lines = [
        [
            inert(row.student.key),
            number(row.score),
            number(row.max_score),
            row.status,
            inert(row.student.name),
            inert(row.student.lms_id),
            {True: "yes", False: "no", None: ""}[row.student.late],
            row.student.submitted,
            inert(row.file),
            inert(f"feedback/{row.page}.html"),
            inert(row.notes),
            number(row.final.raw),
            number(row.final.penalty),
            number(row.final.score),
            number(row.final.out_of),
            row.final.state,
            inert("; ".join(item.name for item in row.final.unmarked)),
            row.final.lateness.note,
        ]
        for row in rows
    ]
    return csv_bytes([header.split(), *lines])
