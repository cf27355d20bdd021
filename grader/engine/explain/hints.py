"""Which of an exercise's hints come first: those for the function that fails."""

from collections.abc import Sequence

from grader.engine.rules import Results
from grader.exercise import Exercise, Hint
from grader.exercise.copies import is_self_study


def failing_functions(exercise: Exercise, results: Results) -> list[str]:
    """By the checks that are shown, in the exercise's order of functions, and then any others."""
    names = []
    for check, outcome in results:
        if outcome.failed and (not check.hidden or is_self_study(exercise.root)):
            names += [check.function] if check.function else outcome.called
    listed = [name for name in exercise.functions if name in names]
    return list(dict.fromkeys([*listed, *names]))


def hint_order(hints: Sequence[Hint], failing: list[str]) -> list[int]:
    """Their places in exercise.yaml. `failing` has the first function to mend first."""
    return sorted(range(len(hints)), key=lambda index: _rank(hints[index], failing))


def _rank(hint: Hint, failing: list[str]) -> int:
    """Hints of one rank stay in the author's order, which is from gentle to plain."""
    if not hint.functions:
        return 0
    places = [place for place, name in enumerate(failing) if name in hint.functions]
    return min(places, default=len(failing))
