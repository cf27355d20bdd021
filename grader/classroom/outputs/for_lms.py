"""One exercise's final grades and feedback, as the files that its LMS takes back."""

from collections.abc import Callable
from dataclasses import replace

from grader.classroom.lms.grades import Grade, GradeColumn, LmsColumn, Uploads
from grader.classroom.lms.roster_file import stored_roster
from grader.classroom.lms.uploads import feedback_zips, find_lms_column, import_files
from grader.classroom.marking.final import FinalGrade, GradebookRow
from grader.classroom.outputs.pages.group import group_page
from grader.classroom.records import Student
from grader.classroom.storage.folder import ClassFolder


def uploads(graded: ClassFolder, own_page: Callable[[GradebookRow], bytes]) -> Uploads:
    """Make the LMS's files for one exercise.

    Whoever has no final score is left out, so that the LMS keeps what it has for them.
    """
    info, rows = graded.info, graded.rows
    roster = stored_roster(info)
    target = find_lms_column(roster, info.title, info.column)
    grades = [_grade(row, target) for row in rows]
    imports = import_files(roster, [GradeColumn(target, info.max_score, grades)])
    ready = {row.student.key: row for row in rows if row.final.score is not None}

    def page(student: Student) -> bytes:
        row = ready[student.key]
        return group_page(info, graded.result(row)) if student.group_id else own_page(row)

    zips = feedback_zips(roster, [row.student for row in ready.values()], page)
    notes = [*imports.notes, *zips.notes]
    if (out_of := target.out_of(info.max_score)) != info.max_score:
        notes.append(f"The LMS marks this out of {out_of:g}, so its file has scaled scores.")
    return Uploads(imports.files | zips.files, notes)


def _grade(row: GradebookRow, target: LmsColumn) -> Grade:
    final = row.final
    return Grade(
        student=row.student,
        score=final.score,
        excused=final.excused,
        comment=_comment(row, target),
        has_penalty=bool(final.penalty),
        locked=row.student.locked,
    )


def _comment(row: GradebookRow, target: LmsColumn) -> str:
    final = row.final
    if final.score is None:
        return ""
    lines = [f"Score: {_on_its_scale(final, target).arithmetic}.", *final.comments]
    if bonus := final.bonus_points:
        lines.insert(1, f"That includes a bonus of {target.scaled(bonus, final.out_of)}.")
    if final.lateness.late:
        lines.insert(1, final.lateness.note)
    if row.report and row.report.diagnosis:
        lines.append(row.report.diagnosis)
    return "\n".join(filter(None, lines))


def _on_its_scale(final: FinalGrade, target: LmsColumn) -> FinalGrade:
    """Return the grade in the LMS's points, so that a comment agrees with the cell beside it."""
    raw, score = (
        float(target.scaled(each or 0, final.out_of)) for each in (final.raw, final.score)
    )
    return replace(
        final, raw=raw, penalty=raw - score, score=score, out_of=target.out_of(final.out_of)
    )
