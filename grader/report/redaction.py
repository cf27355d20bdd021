"""The one place where hidden detail, and the answer to an open question, is removed."""

from msgspec.structs import replace

from grader.checks.outcome import Detail
from grader.report import CheckResult, Report, total
from grader.sandbox.faults import UNANSWERED


def redact(report: Report) -> Report:
    """Strip each hidden check to its name, verdict, points and author's hint.

    Notes need no cleaning: they come from a process that was never given an input.
    """
    checks = [_bare(check) if check.hidden else check for check in report.checks]
    return replace(report, checks=checks, behaviour=None)


def hide_verdicts(report: Report, visible: Report | None) -> Report:
    """Return a report that says of the hidden checks only how many there are.

    `visible` is a grading of the visible checks alone. Their rows in the whole report can tell of
    the hidden ones, as can its likely mistake. Without it, only the notes on the file are left.
    """
    checks = visible.checks if visible else []
    return Report(
        exercise=report.exercise,
        title=report.title,
        file=report.file,
        score=total(check.score for check in checks),
        max_score=total(check.max_score for check in checks),
        passed=visible is not None and not any(check.falls_short for check in checks),
        hidden_remaining=sum(check.hidden for check in report.checks),
        notes=report.notes,
        diagnosis=visible.diagnosis if visible else None,
        mistake=visible.mistake if visible else None,
        protections=report.protections,
        checks=checks,
    )


def sum_up_hidden(report: Report, visible: Report) -> Report:
    """Return `hide_verdicts`' report with the whole score, and one row for the rest of it."""
    shown = hide_verdicts(report, visible)
    score, most = total([report.score, -shown.score]), total([report.max_score, -shown.max_score])
    is_full = score >= most and not any(each.falls_short for each in report.checks if each.hidden)
    message = "Which of them fail is not shown yet."
    if score < 0:
        message += " They also cancel points of visible checks that depend on them."
    rest = CheckResult(
        name="Hidden checks",
        kind="case",
        hidden=True,
        verdict="passed" if is_full else "failed",
        score=score,
        max_score=most,
        message="" if is_full else message,
    )
    return replace(
        shown,
        score=report.score,
        max_score=report.max_score,
        passed=report.passed if report.pass_mark is not None else shown.passed and is_full,
        pass_mark=report.pass_mark,
        hidden_remaining=0,
        checks=[*shown.checks, rest],
    )


def without_answer(check: CheckResult, is_plain_call: bool) -> CheckResult:
    """Strip the row of a question that is not answered yet of all that would answer it.

    Only a case's plain call stays, since an example such as `x == 0.84` holds its answer.
    """
    if (detail := check.detail) is None:
        return replace(check, why=None)
    message, clue = check.message, detail.clue
    if clue and UNANSWERED in clue:  # the message then says how the values differ
        message, clue = clue, None
    kept = Detail(
        steps=detail.steps if is_plain_call else [],
        variable=detail.variable,
        printed=detail.printed,
        traceback=detail.traceback,
        clue=clue,
    )
    return replace(check, message=message, detail=kept, why=None)


def _bare(check: CheckResult) -> CheckResult:
    # Built from what may stay, so that a field added later is hidden until someone decides.
    return CheckResult(
        check.name,
        check.kind,
        True,
        check.verdict,
        check.score,
        check.max_score,
        hint=check.hint,
        explained=check.explained,
        pending_points=check.pending_points,
        by_model=check.by_model,
        question=check.question,
        extra_points=check.extra_points,
    )
