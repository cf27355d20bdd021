"""Outcomes as the rows of a report."""

from collections.abc import Iterable

from grader.checks import Check
from grader.checks.cases import RETURNED_NONE
from grader.checks.outcome import Outcome
from grader.checks.registry import KINDS
from grader.engine.explain.causes import causes
from grader.engine.rules import Results
from grader.report import CheckResult, total


def check_results(results: Results, is_diagnosed: bool = False) -> list[CheckResult]:
    """A hint is written before any submission is seen, so whatever was seen comes before it."""
    cause_of = causes(results)
    # A hidden check's detail must not decide what a student is shown.
    explained = [outcome for check, outcome in results if not check.hidden and _explains(outcome)]
    faulty = {function for outcome in explained for function in outcome.called}
    rows = []
    for check, outcome in results:
        is_explained = is_diagnosed or not faulty.isdisjoint(_functions(check, outcome))
        is_explained &= KINDS[check.kind].judges_code
        rows.append(_row(check, outcome, cause_of.get(check.id), is_explained and outcome.failed))
    return rows


def points_of(checks: Iterable[Check]) -> float:
    return total(total([check.options.points]) for check in checks)


def _explains(outcome: Outcome) -> bool:
    detail = outcome.detail
    return outcome.message == RETURNED_NONE or bool(detail and detail.explains)


def _functions(check: Check, outcome: Outcome) -> list[str]:
    if check.function:
        return [check.function]
    return [] if check.hidden else outcome.called


def _row(check: Check, outcome: Outcome, cause: str | None, explained: bool) -> CheckResult:
    is_pending = outcome.verdict == "pending"
    worth = 0 if is_pending else points_of([check])
    won = outcome.verdict == "passed"
    return CheckResult(
        name=check.name,
        kind=check.kind,
        hidden=check.hidden,
        verdict=outcome.verdict,
        score=worth if won else 0,
        max_score=worth,
        message=outcome.message,
        hint=None if won else check.options.hint,
        detail=outcome.detail,
        why=None if won else check.why,
        cause=cause,
        explained=explained,
        id=check.id,
        pending_points=points_of([check]) if is_pending else 0,
        exhibits=outcome.exhibits,
    )
