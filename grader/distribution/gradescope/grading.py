"""Grading one upload, so that what students see at once owes nothing to the hidden checks."""

from msgspec.structs import replace

from grader.engine.grader import Grader, Grading
from grader.report import gradescope
from grader.report.gradescope import ResultsJson, ShowHidden
from grader.submission import Submission


def results_of(
    grader: Grader, submission: Submission, grading: Grading, show_hidden: ShowHidden
) -> ResultsJson:
    """Return a grading's results. The likely mistake under a visible check is found from those."""
    report = grading.report
    if show_hidden != "at-once" and any(each.failed and not each.hidden for each in report.checks):
        visible = grader.visible_report(submission, grading.new_records)
        report = replace(report, diagnosis=visible.diagnosis)
    return gradescope.results(report, show_hidden)
