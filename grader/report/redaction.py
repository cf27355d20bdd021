"""The one place where hidden detail, and the answer to an open question, is removed."""

from msgspec.structs import replace

from grader.checks.outcome import Detail
from grader.report import CheckResult, Report
from grader.sandbox.faults import UNANSWERED


def redact(report: Report) -> Report:
    """Strip each hidden check to its name, verdict, points and author's hint.

    Notes need no cleaning: they come from a process that was never given an input.
    """
    checks = [_bare(check) if check.hidden else check for check in report.checks]
    return replace(report, checks=checks, behaviour=None)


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
