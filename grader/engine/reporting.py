"""From a run to its report."""

import sys
from collections.abc import Iterable

from grader.checks.model import Check
from grader.checks.outcome import Outcome
from grader.course.exercise import Exercise, KnownMistake
from grader.engine.causes import causes
from grader.engine.diagnosis import signatures
from grader.engine.run import Run
from grader.intake.submission import Submission
from grader.report.model import CheckResult, Report, total
from grader.storage import digest


def make_report(
    exercise: Exercise,
    submission: Submission,
    run: Run,
    mistake: KnownMistake | None,
    protections: list[str],
) -> Report:
    """With hidden detail in it."""
    cause_of = causes(run.results)
    checks = [_result(check, outcome, cause_of.get(check.id)) for check, outcome in run.results]
    score = total(check.score for check in checks)
    max_score = total(check.max_score for check in checks)
    has_hidden = any(check.hidden for check in checks)
    remaining = exercise.release.hidden if exercise.release and not has_hidden else 0
    pass_mark = None if remaining else _pass_mark(exercise, max_score)
    flawless = not any(check.failed for check in checks)
    notes = list(run.inspection.notes)
    if "limits" in protections and not run.inspection.limits_held:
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
        behaviour=None if flawless else digest(signatures(run.results)),
        protections=protections,
        checks=checks,
    )


def points_of(checks: Iterable[Check]) -> float:
    return total(total([check.options.points]) for check in checks)


def _result(check: Check, outcome: Outcome, cause: str | None) -> CheckResult:
    worth = 0 if outcome.verdict == "pending" else points_of([check])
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
    )


def _pass_mark(exercise: Exercise, max_score: float) -> float | None:
    mark = exercise.settings.pass_mark
    if isinstance(mark, str):
        mark = float(mark.rstrip(" %")) / 100 * max_score
    return None if mark is None else total([mark])
