"""From outcomes to a report: its rows, which failures share a cause, and its totals."""

import sys
from collections.abc import Iterable
from typing import TypedDict

from grader.checks import Check
from grader.checks.outcome import Detail, Outcome
from grader.checks.registry import kind_named
from grader.engine.cache import Inspection
from grader.engine.rules import Results
from grader.exercise import Exercise, KnownMistake
from grader.report import CheckResult, Report, total
from grader.report.redaction import without_answer
from grader.sandbox.faults import ENDS_THE_PROCESS, UNANSWERED
from grader.storage import digest
from grader.submission import Submission


def make_report(
    exercise: Exercise,
    submission: Submission,
    inspection: Inspection,
    results: Results,
    mistake: KnownMistake | None,
    protections: list[str],
) -> Report:
    """Return the report of a submission, with hidden detail still in it."""
    checks = check_results(results, is_diagnosed=mistake is not None)
    has_hidden = any(check.hidden for check in checks)
    remaining = exercise.release.hidden if exercise.release and not has_hidden else 0
    flawless = not any(check.failed for check in checks)
    notes = list(inspection.notes)
    if "limits" in protections and not inspection.limits_held:
        protections = [name for name in protections if name != "limits"]
        if sys.platform == "linux":  # elsewhere it is normal, and `grade doctor` says so
            notes.append("This machine refused setrlimit, so memory was only watched.")
    return Report(
        exercise=exercise.name,
        title=exercise.title,
        file=submission.filename,
        **totals_of(checks, None if remaining else exercise.settings.pass_mark),
        hidden_remaining=remaining,
        notes=notes,
        diagnosis=mistake.hint if mistake else None,
        mistake=mistake.name if mistake else None,
        behaviour=None if flawless else digest(signatures(results)),
        protections=protections,
        checks=checks,
    )


class Totals(TypedDict):
    """The fields of a report that follow from its rows."""

    score: float
    max_score: float
    pass_mark: float | None
    passed: bool


def totals_of(checks: list[CheckResult], pass_mark: float | str | None) -> Totals:
    """Add up the rows. `pass_mark` is as in exercise.yaml. With none, only extras may fail."""
    score = total(check.score for check in checks)
    max_score = total(check.max_score for check in checks)
    if isinstance(pass_mark, str):
        pass_mark = float(pass_mark.rstrip(" %")) / 100 * max_score
    if pass_mark is None:
        passed = not any(check.falls_short for check in checks)
    else:
        pass_mark = total([pass_mark])
        passed = score >= pass_mark
    return Totals(score=score, max_score=max_score, pass_mark=pass_mark, passed=passed)


def signatures(results: Results) -> list[str]:
    """Return how a submission did on each check, in a form that gives no value away.

    Students' copies store these, so they must not change.
    """
    return [_signature(check, outcome) for check, outcome in results]


def _signature(check: Check, outcome: Outcome) -> str:
    if not outcome.failed:
        return ""
    return "failed" if kind_named(check.kind).is_general else digest(outcome.signature)[:12]


def check_results(results: Results, is_diagnosed: bool = False) -> list[CheckResult]:
    """Turn outcomes into report rows. A more specific explanation hides the author's hint."""
    cause_of = _causes(results)
    # A hidden check's detail must not decide what a student is shown.
    explained = [outcome for check, outcome in results if not check.hidden and _explains(outcome)]
    faulty = {function for outcome in explained for function in outcome.called}
    rows = []
    for check, outcome in results:
        is_explained = is_diagnosed or not faulty.isdisjoint(_functions(check, outcome))
        is_explained &= kind_named(check.kind).judges_code
        row = _row(check, outcome, cause_of.get(check.id), is_explained and outcome.failed)
        if _is_unanswered(check, outcome):
            row = without_answer(row, is_plain_call=check.function is not None)
        rows.append(row)
    return rows


def _is_unanswered(check: Check, outcome: Outcome) -> bool:
    """Return whether the check failed on a blank, where its expected value would be the answer.

    An unwritten function is no such blank if it takes an input: one call is then only an example.
    """
    detail = outcome.detail or Detail()
    if outcome.signature == "raised NotImplementedError":
        return [step.call for step in detail.steps] == [f"{check.function}()"]
    is_blank = UNANSWERED in outcome.message or UNANSWERED in (detail.clue or "")
    return outcome.failed and (is_blank or outcome.signature == "undefined")


def worth_of(check: Check) -> float:
    """Return the most that a check can earn."""
    return total([check.options.points])


def maximum_of(checks: Iterable[Check]) -> float:
    """Return what these checks are out of, which leaves out extra credit."""
    return total(worth_of(check) for check in checks if not check.options.extra)


def _explains(outcome: Outcome) -> bool:
    detail = outcome.detail
    return outcome.reason == "returned_none" or bool(detail and detail.explains)


def _functions(check: Check, outcome: Outcome) -> list[str]:
    if check.function:
        return [check.function]
    return [] if check.hidden else outcome.called


def _row(check: Check, outcome: Outcome, cause: str | None, explained: bool) -> CheckResult:
    is_pending = outcome.verdict == "pending"
    worth = 0 if is_pending else worth_of(check)
    won = outcome.verdict == "passed"
    return CheckResult(
        name=check.name,
        kind=check.kind,
        hidden=check.hidden,
        verdict=outcome.verdict,
        score=worth if won else total([worth * outcome.share]),
        max_score=0 if check.options.extra else worth,
        message=outcome.message,
        hint=None if won else check.options.hint,
        detail=outcome.detail,
        why=None if won else check.why,
        cause=cause,
        explained=explained,
        id=check.id,
        pending_points=worth_of(check) if is_pending else 0,
        exhibits=outcome.exhibits,
        self_marked=outcome.reason == "self_marked",
        by_model=outcome.reason == "ruled_by_model",
        question=check.options.question,
        extra_points=worth_of(check) if check.options.extra else 0,
    )


def _causes(results: Results) -> dict[str, str]:
    """Return a hash of the cause, by the id of each failed check whose cause is known.

    Wrong values that merely look alike prove nothing.
    """
    # Elsewhere None may be the right thing to return, so only a visible case can blame it.
    lacking_return = {
        check.function
        for check, outcome in results
        if outcome.reason == "returned_none" and not check.hidden
    }
    found = {}
    for check, outcome in results:
        function = check.function or _only_function(outcome)
        if outcome.reason == "returned_none" or (function in lacking_return and _got_none(outcome)):
            found[check.id] = digest("None", function)
        elif cause := _what_stopped_it(outcome):
            found[check.id] = digest(outcome.verdict, cause)
    return found


def _only_function(outcome: Outcome) -> str | None:
    return outcome.called[0] if len(outcome.called) == 1 else None


def _got_none(outcome: Outcome) -> bool:
    """Return whether a property or a test failed after calls that all returned None."""
    steps = (outcome.detail or Detail()).steps
    return bool(steps) and all(step.returned == "None" for step in steps)


def _what_stopped_it(outcome: Outcome) -> tuple[object, ...] | None:
    detail = outcome.detail
    if outcome.verdict in ("passed", "pending", "skipped"):
        return None
    if detail is None:
        return (outcome.message,)
    if outcome.verdict == "error" and detail.traceback:
        # The signature has the exception's type. Its text often changes with the input.
        return outcome.signature, detail.traceback[-1].place
    if outcome.verdict == "error":
        return (outcome.message,)
    if outcome.verdict in ENDS_THE_PROCESS:
        return outcome.message, outcome.stuck_in or outcome.called
    return None
