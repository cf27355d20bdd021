"""feedback/STUDENT.html: what to do next, then the grade, and then the reasons."""

from markupsafe import Markup
from msgspec.structs import replace

from grader.classroom.marking.final import FinalGrade, GradebookRow
from grader.classroom.outputs.pages import template
from grader.classroom.outputs.results import students_report, why_not_graded
from grader.classroom.records import ExerciseInfo
from grader.classroom.storage.reports import SubmissionResult
from grader.report import Report
from grader.report.failures import first_to_mend
from grader.report.html import failures_html


def feedback_page(info: ExerciseInfo, row: GradebookRow, result: SubmissionResult | None) -> bytes:
    """Draw a student's page, with no hidden detail."""
    feedback = feedback_html(info, row, result)
    return template("feedback.html").render(title=info.title, feedback=feedback).encode()


def feedback_html(info: ExerciseInfo, row: GradebookRow, result: SubmissionResult | None) -> Markup:
    """Draw what a student's page says, for a page that has grade.css."""
    report = students_report(info, result) if result else None
    body = template("feedback_body.html").render(
        row=row,
        report=report,
        next=_next_steps(row, report),
        # The likely mistake is the next step, so it is not said again below.
        failures=failures_html(replace(report, diagnosis=None)) if report else "",
    )
    return Markup(body)


def _next_steps(row: GradebookRow, report: Report | None) -> list[str]:
    final = row.final
    if final.excused:
        return ["Nothing is needed: you are excused from this exercise."]
    if report is None and final.raw is None:
        return [why_not_graded(row), "Ask your instructor, who has been shown this too."]
    steps = _to_mend(report, final) if report else []
    if final.comments:
        steps.append("Read your instructor's comments below.")
    if final.unmarked:
        steps.append("Your score is not final: some of your work is still to be marked.")
    if steps:
        return steps
    if final.raw is not None and final.raw < final.out_of:
        return ["Ask your instructor where the points were lost."]
    return ["There is nothing to mend. Well done!"]


def _to_mend(report: Report, final: FinalGrade) -> list[str]:
    """Return advice on where to start. A failure that a person gave full points is left out."""
    if report.diagnosis:
        return ["Start with this likely mistake.", report.diagnosis]
    forgiven = {item.index for item in final.items if item.points == item.worth}
    check = first_to_mend([each for at, each in enumerate(report.checks) if at not in forgiven])
    if check is None:
        return []
    if not check.falls_short:
        return [f"Every required check passed. For extra credit, try “{check.name}”."]
    if check.hidden and not check.message:
        advice = check.shown_hint or "Read the task again, and try other inputs that it allows."
        return [f"Start with the hidden check “{check.name}”.", advice]
    if check.detail:
        return [f"Start with “{check.name}”, which is explained below.", check.message]
    # A note gives the line or the remedy, which the check's own message lacks.
    return ["Start with this.", *(report.notes or [check.message])]
