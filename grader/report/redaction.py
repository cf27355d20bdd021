"""The one place where hidden detail is removed."""

from msgspec.structs import replace

from grader.report import CheckResult, Report


def redact(report: Report) -> Report:
    """Strip each hidden check to its name, verdict, points and author's hint.

    Notes need no cleaning: they come from a process that was never given an input.
    """
    checks = [_bare(check) if check.hidden else check for check in report.checks]
    return replace(report, checks=checks, behaviour=None)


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
    )
