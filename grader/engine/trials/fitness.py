"""Finding out, before any student's turn, whether an exercise can be graded in WebAssembly."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from grader.checks import Check
from grader.engine.grader import Grader
from grader.engine.trials import reference_scores
from grader.errors import OTHER_ROUTES, ExerciseError, NotRun


def refuse_unfit(grader: Grader, native: Callable[[], AbstractContextManager[Grader]]) -> None:
    """Raise NotRun if the reference fails here, unless it fails in the same checks natively.

    The reference is the author's own code, so it may run unconfined.
    """
    if grader.reference is None:
        return
    try:
        failed = _failed_checks(grader)
    except (ExerciseError, NotRun):
        if lacks := grader.sandbox.missing_features():
            raise _refusal(grader, f"Python lacks {lacks[0]} there") from None
        raise
    if failed and (lacks := grader.sandbox.missing_features()):
        raise _refusal(grader, f"its reference needs {lacks[0]}, which Python lacks there")
    if failed:
        with native() as other:
            anyway = {check.id for check in _failed_checks(other)}
        for check in failed:
            if check.id not in anyway:
                raise _refusal(grader, f'its reference fails "{check.name}" only there')


def _failed_checks(grader: Grader) -> list[Check]:
    return [check for check, outcome in reference_scores(grader).results if outcome.failed]


def _refusal(grader: Grader, reason: str) -> NotRun:
    return NotRun(
        f"{grader.exercise.name} can't be graded in WebAssembly: {reason}. {OTHER_ROUTES}"
    )
