"""From outcomes to a report: its rows, which failures share a cause, and its totals."""

import sys
from collections.abc import Iterable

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
    score = total(check.score for check in checks)
    max_score = total(check.max_score for check in checks)
    has_hidden = any(check.hidden for check in checks)
    remaining = exercise.release.hidden if exercise.release and not has_hidden else 0
    pass_mark = None if remaining else pass_mark_of(exercise, max_score)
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
        score=score,
        max_score=max_score,
        passed=flawless if pass_mark is None else score >= pass_mark,
        pass_mark=pass_mark,
        hidden_remaining=remaining,
        notes=notes,
        diagnosis=mistake.hint if mistake else None,
        mistake=mistake.name if mistake else None,
        behaviour=None if flawless else digest(signatures(results)),
        protections=protections,
        checks=checks,
    )


def pass_mark_of(exercise: Exercise, max_score: float) -> float | None:
    """Return the points that pass, or None if the exercise has no pass mark."""
    mark = exercise.settings.pass_mark
    if isinstance(mark, str):
        mark = float(mark.rstrip(" %")) / 100 * max_score
    return None if mark is None else total([mark])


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


def points_of(checks: Iterable[Check]) -> float:
    """Return what these checks are worth together."""
    return total(total([check.options.points]) for check in checks)


def _explains(outcome: Outcome) -> bool:
    detail = outcome.detail
    return outcome.reason == "returned_none" or bool(detail and detail.explains)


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
        score=worth if won else total([worth * outcome.share]),
        max_score=0 if check.options.extra else worth,
        message=outcome.message,
        hint=None if won else check.options.hint,
        detail=outcome.detail,
        why=None if won else check.why,
        cause=cause,
        explained=explained,
        id=check.id,
        pending_points=points_of([check]) if is_pending else 0,
        exhibits=outcome.exhibits,
        self_marked=outcome.reason == "self_marked",
        by_model=outcome.reason == "ruled_by_model",
        question=check.options.question,
        extra_points=points_of([check]) if check.options.extra else 0,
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
