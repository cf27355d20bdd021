"""One exercise's final grades and feedback, as the files that its LMS takes back."""

from collections.abc import Callable, Sequence

from grader.classroom.lms.grades import Grade, GradeColumn, Uploads
from grader.classroom.lms.roster_file import stored_roster
from grader.classroom.lms.uploads import feedback_zips, find_lms_column, import_files
from grader.classroom.marking.final import GradebookRow
from grader.classroom.records import ExerciseInfo


def uploads(
    info: ExerciseInfo, rows: Sequence[GradebookRow], page: Callable[[GradebookRow], bytes]
) -> Uploads:
    """Make the LMS's files for one exercise.

    Whoever has no final score is left out, so that the LMS keeps what it has for them.
    """
    roster = stored_roster(info)
    target = find_lms_column(roster, info.title, info.column)
    grades = [Grade(row.student, row.final.score, row.final.excused, _comment(row)) for row in rows]
    imports = import_files(roster, [GradeColumn(target, info.max_score, grades)])
    ready = {row.student.key: row for row in rows if row.final.score is not None}
    students = [row.student for row in ready.values()]
    zips = feedback_zips(roster, students, lambda student: page(ready[student.key]))
    notes = [*imports.notes, *zips.notes]
    if (out_of := target.out_of(info.max_score)) != info.max_score:
        notes.append(f"The LMS marks this out of {out_of:g}, so its file has scaled scores.")
    return Uploads(imports.files | zips.files, notes)


def _comment(row: GradebookRow) -> str:
    final = row.final
    if final.score is None:
        return ""
    lines = [f"Score: {final.arithmetic}.", *final.comments]
    if final.lateness.late:
        lines.insert(1, final.lateness.note)
    if row.report and row.report.diagnosis:
        lines.append(row.report.diagnosis)
    return "\n".join(filter(None, lines))
