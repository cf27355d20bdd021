"""Writing a report as Gradescope's results.json. The report must have been redacted."""

from typing import Any

from grader.report import CheckResult, Report
from grader.report.failures import Failure, distinct_failures, first_to_mend
from grader.report.terminal import failure_text
from grader.text import count, printable

ResultsJson = dict[str, Any]

# The default format of the top-level output renders HTML.
_PLAIN = {
    **dict.fromkeys(("output_format", "test_output_format", "test_name_format"), "text"),
    "visibility": "visible",
    "stdout_visibility": "hidden",
}


def results(report: Report) -> ResultsJson:
    """Return the results, with a test for each check. Hidden ones show with the grades."""
    failures = distinct_failures(report.checks)
    # The diagnosis goes with the topmost failure, so it stays hidden for as long as that does.
    first = next((check for check in report.checks if check.failed), None)
    return {
        **_PLAIN,
        "score": report.score,
        "output": _summary(report, first_to_mend(report.checks)),
        "extra_data": {"status": report.status, "protections": report.protections},
        "tests": [_test(report, check, failures, check is first) for check in report.checks],
    }


def unusable(reason: str) -> ResultsJson:
    """Return the results for a submission that can't be read, with the reason.

    The score is 0, since the student must see the reason and Gradescope shows no result without a
    score.
    """
    output = f"Nothing was graded. {printable(reason, 2000)}\nMend this, and submit again."
    return {**_PLAIN, "score": 0, "output": output, "extra_data": {"status": "needs_review"}}


def failure() -> ResultsJson:
    """Return the results for a failed autograder: no score and no tests, so none adds up to 0."""
    output = (
        "The autograder did not finish, so this submission has no score. This is not a zero. "
        "Please tell the course staff, who can see the cause and grade it again."
    )
    return {**_PLAIN, "output": output, "extra_data": {"status": "grader_error"}}


def _summary(report: Report, first: CheckResult | None) -> str:
    """Return the text above the tests. Students see it at once, so it has no hidden verdicts."""
    visible = [check for check in report.checks if not check.hidden]
    passed = sum(check.verdict == "passed" for check in visible)
    lines = [f"{report.file}: {passed} of {count(len(visible), 'visible check')} passed."]
    if first and first.detail and not first.hidden:
        lines.append(f'Start with "{first.name}".')
    if hidden := len(report.checks) - len(visible):
        lines.append(f"{count(hidden, 'hidden check')} will show when grades are published.")
    return printable("\n".join([*lines, *(f"Note: {note}" for note in report.notes)]))


def _test(
    report: Report, check: CheckResult, failures: list[Failure], is_first_failure: bool
) -> dict[str, Any]:
    pending = check.verdict == "pending"
    lines = [] if check.verdict == "passed" else [_feedback(check, failures)]
    if is_first_failure and report.diagnosis:
        lines.append(f"Likely mistake: {printable(report.diagnosis)}")
    return {
        "name": printable(check.name) + (" (left to a person)" if pending else ""),
        "status": "passed" if pending or check.verdict == "passed" else "failed",
        "score": check.score,
        "max_score": check.max_score,
        "visibility": "after_published" if check.hidden else "visible",
        "output": "\n\n".join(lines),
        "output_format": "text",
    }


def _feedback(check: CheckResult, failures: list[Failure]) -> str:
    message = check.message
    for each in failures:
        if check.detail and each.check is check:
            return failure_text(each)
        if check.detail and check in each.alike:
            message = f'This fails in the same way as "{each.check.name}".'
    lines = [f"Verdict: {check.verdict}"]
    if message:
        lines.append(message)
    if check.why:
        lines.append(f"Why: {check.why}")
    if check.shown_hint:
        lines.append(f"Hint: {check.hint}")
    return printable("\n".join(lines))
