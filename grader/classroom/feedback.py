"""feedback/STUDENT.html."""

from grader.classroom.gradebook import GradebookRow
from grader.classroom.reports import ClassInfo, Result
from grader.classroom.results import students_report, why_not_graded
from grader.report import html


def feedback_page(info: ClassInfo, row: GradebookRow, result: Result | None) -> bytes:
    """The student's page, with no hidden detail."""
    drawn = html.result_html(students_report(info, result)) if result else ""
    who = row.student.name or row.student.key
    return html.feedback_page(info.title, who, row.file, drawn, why_not_graded(row))
