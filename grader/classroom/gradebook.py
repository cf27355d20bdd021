"""One exercise's rows, and grades.csv."""

from collections.abc import Sequence
from dataclasses import dataclass

from grader.classroom.cells import csv_bytes, inert, number
from grader.classroom.lms_layouts import Student


@dataclass(frozen=True, slots=True)
class GradebookRow:
    """A student, and what came of their submission."""

    student: Student
    page: str  # the stem of this student's files in results/ and feedback/
    status: str
    score: float | None
    max_score: float
    note: str = ""
    file: str = ""
    submission: str = ""  # the key under which the store has the whole result

    @property
    def notes(self) -> str:
        """The note on the result, and those on the student's files."""
        return " ".join([self.note, *self.student.notes]).strip()


def grades_csv(rows: Sequence[GradebookRow]) -> bytes:
    """The whole class, with an empty score for whoever was not graded."""
    header = "student score max_score status name lms_id late submitted file feedback note"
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
        ]
        for row in rows
    ]
    return csv_bytes([header.split(), *lines])
