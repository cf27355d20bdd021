"""Grading one upload, so that what students see at once owes nothing to the hidden checks."""

from msgspec.structs import replace

from grader.engine.grader import Grader, Grading
from grader.report import gradescope, total
from grader.report.gradescope import ResultsJson, ShowHidden
from grader.submission import Submission


def results_of(
    grader: Grader, submission: Submission, grading: Grading, show_hidden: ShowHidden
) -> ResultsJson:
    """Return a grading's results.

    A hidden check can bear on a visible one's verdict, and on the likely mistake. So the visible
    ones are graded alone, and any points by which that differs show with the hidden ones.
    """
    report = grading.report
    hidden = [check for check in report.checks if check.hidden]
    do_visible_pass = not any(check.failed for check in report.checks if not check.hidden)
    if show_hidden == "at-once" or not hidden or do_visible_pass:
        return gradescope.results(report, show_hidden)
    visible = grader.visible_report(submission, grading.new_records)
    shown = replace(report, checks=[*visible.checks, *hidden], diagnosis=visible.diagnosis)
    results = gradescope.results(shown, show_hidden)
    if rest := total([report.score, *(-check.score for check in shown.checks)]):
        results["tests"].append(gradescope.correction(rest, show_hidden))
    return results
