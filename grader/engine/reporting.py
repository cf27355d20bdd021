"""From a run to its report."""

import sys

from grader.engine.check_results import check_results
from grader.engine.explain.diagnosis import signatures
from grader.engine.scoring import Scores
from grader.exercise import Exercise, KnownMistake
from grader.report import Report, total
from grader.storage import digest
from grader.submission import Submission


def make_report(
    exercise: Exercise,
    submission: Submission,
    run: Scores,
    mistake: KnownMistake | None,
    protections: list[str],
) -> Report:
    """With hidden detail in it."""
    checks = check_results(run.results, is_diagnosed=mistake is not None)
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


def _pass_mark(exercise: Exercise, max_score: float) -> float | None:
    mark = exercise.settings.pass_mark
    if isinstance(mark, str):
        mark = float(mark.rstrip(" %")) / 100 * max_score
    return None if mark is None else total([mark])
