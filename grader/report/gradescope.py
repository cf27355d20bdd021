"""Writing a report as Gradescope's results.json. The report must have been redacted."""

from collections.abc import Iterator
from typing import Any, Literal

from grader.report import CheckResult, Report
from grader.report.failures import Failure, distinct_failures, first_to_mend
from grader.report.terminal import failure_text
from grader.report.totals import Section, sections
from grader.text import count, printable

ResultsJson = dict[str, Any]
ShowHidden = Literal["at-once", "after-due", "after-published", "never"]

# For each choice: Gradescope's name for it, and what students are told of the hidden checks.
_SHOWING: dict[ShowHidden, tuple[str, str]] = {
    "at-once": ("visible", "ran too, with results below"),
    "after-due": ("after_due_date", "will show after the due date, or the late due date if any"),
    "after-published": ("after_published", "will show when grades are published"),
    "never": ("hidden", "ran too, and will not be shown"),
}

# The default format of the top-level output renders HTML.
_PLAIN = {
    **dict.fromkeys(("output_format", "test_output_format", "test_name_format"), "text"),
    "visibility": "visible",
    "stdout_visibility": "hidden",
}


def results(report: Report, show_hidden: ShowHidden = "after-published") -> ResultsJson:
    """Return the results, with a test for each question or other check.

    Hidden checks may show later, so a question's hidden checks are a test of their own.
    """
    failures = distinct_failures(report.checks)
    # The diagnosis goes with the topmost failure, so it stays hidden for as long as that does.
    first = next((check for check in report.checks if check.failed), None)
    tests = [_test(report, part, failures, first, show_hidden) for part in _parts(report.checks)]
    if show_hidden == "never" and any(check.hidden for check in report.checks):
        tests.append(_total_guard(show_hidden, "Hidden checks are part of your score."))
    return {
        **_PLAIN,
        "score": report.score,
        "output": _summary(report, show_hidden),
        "extra_data": {"status": report.status, "protections": report.protections},
        "tests": tests,
    }


def unusable(reason: str) -> ResultsJson:
    """Return the results for a submission that can't be read, with the reason.

    The score is 0, since the student must see the reason and Gradescope shows no result without a
    score.
    """
    output = f"Nothing was graded. {printable(reason, 2000)}\nMend this, and submit again."
    return ungraded(output, score=0, status="needs_review")


def failure() -> ResultsJson:
    """Return the results for a failed autograder: no score and no tests, so none adds up to 0."""
    output = (
        "The autograder did not finish, so this submission has no score. This is not a zero. "
        "Please tell the course staff, who can see the cause and grade it again."
    )
    return ungraded(output, score=None, status="grader_error")


def ungraded(output: str, score: float | None, status: str = "not_run") -> ResultsJson:
    """Return the results for an upload that is not graded. With no score, it is not a zero."""
    scored = {} if score is None else {"score": score}
    return {**_PLAIN, **scored, "output": output, "extra_data": {"status": status}}


def carried_score(output: str, score: float, show_hidden: ShowHidden) -> ResultsJson:
    """Return the results for an upload that takes another's score, without that one's checks."""
    guard = _total_guard(show_hidden, "This score is carried over from an earlier upload.")
    return {**ungraded(output, score), "tests": [guard]}


def correction(points: float, show_hidden: ShowHidden) -> dict[str, Any]:
    """Return a test with the points that hidden checks take from visible ones, or give them."""
    return {
        "name": "Visible checks that depend on hidden ones",
        "score": points,
        "max_score": 0,
        "visibility": _SHOWING[show_hidden][0],
        "output": "Some points are all or nothing, or count only once other checks pass.",
    }


def _total_guard(show_hidden: ShowHidden, output: str) -> dict[str, Any]:
    """Return a test without points. Gradescope shows no total until it shows this test.

    A test that never shows may not do that: Gradescope's specification has said both things.
    """
    visibility, _ = _SHOWING["after-published" if show_hidden == "never" else show_hidden]
    return {"name": "Your score", "status": "passed", "visibility": visibility, "output": output}


def _summary(report: Report, show_hidden: ShowHidden) -> str:
    """Return the text above the tests. Students see it at once, so it has no hidden verdicts."""
    visible = [check for check in report.checks if not check.hidden]
    passed = sum(check.verdict == "passed" for check in visible)
    lines = [f"{report.file}: {passed} of {count(len(visible), 'visible check')} passed."]
    if (first := first_to_mend(visible)) and first.detail:
        lines.append(f'Start with "{first.name}".')
    if hidden := len(report.checks) - len(visible):
        _, when = _SHOWING[show_hidden]
        lines.append(f"{count(hidden, 'hidden check')} {when}.")
    return printable("\n".join([*lines, *(f"Note: {note}" for note in report.notes)]))


def _parts(checks: list[CheckResult]) -> Iterator[Section]:
    """Yield the checks of each of Gradescope's tests."""
    for section in sections(checks):
        own = section.checks.items()
        if section.question is None:
            yield from (Section(None, {place: check}) for place, check in own)
            continue
        for hidden in (False, True):
            if part := {place: check for place, check in own if check.hidden == hidden}:
                yield Section(section.question, part)


def _test(
    report: Report,
    part: Section,
    failures: list[Failure],
    first: CheckResult | None,
    show_hidden: ShowHidden,
) -> dict[str, Any]:
    checks = list(part.checks.values())
    is_hidden = checks[0].hidden
    visibility, _ = _SHOWING[show_hidden if is_hidden else "at-once"]
    unpassed = [check for check in checks if check.verdict != "passed"]
    lines = [_feedback(check, failures) for check in unpassed]
    if part.has_subtotal:
        naming = {"name": f"{part.question}{' (hidden checks)' if is_hidden else ''}"}
        titled = (
            f"{printable(_name(check))}: {check.shown_points}\n{feedback}"
            for check, feedback in zip(unpassed, lines, strict=True)
        )
        lines = [f"{part.tally}.", *titled]
    else:
        naming = {"name": _name(checks[0])} | ({"number": part.question} if part.question else {})
    if report.diagnosis and any(check is first for check in checks):
        lines.append(f"Likely mistake: {printable(report.diagnosis)}")
    return {
        **{key: printable(text) for key, text in naming.items()},
        "status": "failed" if part.verdict == "failed" else "passed",
        "score": part.score,
        "max_score": part.max_score,
        "visibility": visibility,
        "output": "\n\n".join(lines),
        "output_format": "text",
    }


def _name(check: CheckResult) -> str:
    name = f"{check.name} (extra credit)" if check.extra_points else check.name
    return f"{name} (left to a person)" if check.verdict == "pending" else name


def _feedback(check: CheckResult, failures: list[Failure]) -> str:
    message = check.message
    for each in failures:
        if check.detail and each.check is check:
            return failure_text(each)
        if check.detail and check in each.alike:
            message = f'This fails in the same way as "{each.check.name}".'
    lines = [f"Verdict: {check.shown_verdict}"]
    if message:
        lines.append(message)
    if check.why:
        lines.append(f"Why: {check.why}")
    if check.shown_hint:
        lines.append(f"Hint: {check.hint}")
    return printable("\n".join(lines))
