"""Rows that version 0.1.0 stored. It kept the roster, but read little of what the LMS knows."""

from dataclasses import replace

from grader.classroom.lms.enrolment import enrol_again
from grader.classroom.lms.roster_file import stored_roster
from grader.classroom.lms.uploads import find_lms_column
from grader.classroom.marking.final import GradebookRow
from grader.classroom.records import NOTHING_HANDED_IN, ExerciseInfo
from grader.submission.files import File


def with_lms_word(rows: list[GradebookRow], info: ExerciseInfo) -> list[GradebookRow]:
    """Return the rows with the kept roster's due times, excusals, locks and signs of other work."""
    roster = stored_roster(info)
    if roster is None:
        return rows
    # The files were not stored. It matters only who had any.
    students = [
        replace(row.student, files=[File((row.file,), 0, bytes)] if row.work else [], notes=[])
        for row in rows
    ]
    enrol_again(students, roster, find_lms_column(roster, info.title, info.column))
    return [
        replace(
            row,
            student=replace(student, files=[], notes=row.student.notes),
            note=student.doubt if row.note == NOTHING_HANDED_IN else row.note,
        )
        for row, student in zip(rows, students, strict=True)
    ]
