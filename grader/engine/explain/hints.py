"""Which of an exercise's hints come first: those for the function that fails."""

from collections.abc import Sequence

from grader.engine.rules import Results
from grader.exercise import Exercise, Hint
from grader.exercise.copies import is_self_study


def failing_functions(exercise: Exercise, results: Results) -> list[str]:
    """Return the functions that fail a check that is shown, with the exercise's own first."""
    names = []
    for check, outcome in results:
        if outcome.failed and (not check.hidden or is_self_study(exercise.root)):
            names += [check.function] if check.function else outcome.called
    listed = [name for name in exercise.functions if name in names]
    return list(dict.fromkeys([*listed, *names]))


def hint_order(hints: Sequence[Hint], failing: list[str]) -> list[int]:
    """Return the hints' places in exercise.yaml, in the order of the `failing` functions."""
    return sorted(range(len(hints)), key=lambda index: _rank(hints[index], failing))


def _rank(hint: Hint, failing: list[str]) -> int:
    """Return a hint's rank. Equal ones stay in the author's order, from gentle to plain."""
    if not hint.functions:
        return 0
    places = [place for place, name in enumerate(failing) if name in hint.functions]
    return min(places, default=len(failing))
