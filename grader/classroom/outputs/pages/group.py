"""The page that an LMS gives to every member of a group, and so holds nothing personal."""

from grader.classroom.outputs.pages import template
from grader.classroom.outputs.results import students_report
from grader.classroom.records import ExerciseInfo
from grader.classroom.storage.reports import SubmissionResult
from grader.report.html import failures_html


def group_page(info: ExerciseInfo, result: SubmissionResult | None) -> bytes:
    """Draw what the checks found in a group's work, with no hidden detail."""
    report = students_report(info, result) if result else None
    checks = report.checks if report else []
    page = template("group.html").render(
        title=info.title,
        report=report,
        failures=failures_html(report) if report else "",
        unpassed=[check.name for check in checks if check.verdict not in ("passed", "pending")],
    )
    return page.encode()
