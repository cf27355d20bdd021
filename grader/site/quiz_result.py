"""A quiz's result in the words of the page's form. The learner never sees the file behind it."""

import re

from msgspec.structs import replace

from grader.checks.quiz.questions import ANSWERS
from grader.report import CheckResult, Report

_OPEN_QUESTION = re.compile(rf"{ANSWERS}\[(-?\d+)\]")


def in_the_forms_words(report: Report) -> Report:
    """Reword the check that each question has an answer, or drop it if the questions are marked."""
    is_marked = any(check.kind == "quiz" and check.hidden for check in report.checks)
    rows = []
    for check in report.checks:
        if check.kind != "quiz":
            rows.append(check)
        elif check.hidden:  # here it is not, and each question is told by itself
            rows.append(replace(check, hidden=False, cause=None))
        elif check.failed and not _OPEN_QUESTION.match(check.message):
            rows.append(check)  # an uploaded file is at fault
        elif not is_marked:
            rows.append(_reworded(check))
    return replace(report, checks=rows)


def _reworded(check: CheckResult) -> CheckResult:
    found = _OPEN_QUESTION.match(check.message)
    message = f"Question {found[1]} is not answered yet. Choose an option." if found else ""
    return replace(check, name="Every question is answered", message=message)
