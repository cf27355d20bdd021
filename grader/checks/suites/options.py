"""A test's points, hint and question, from its marks or its `@check`."""

from dataclasses import replace
from difflib import get_close_matches

import pytest

from grader.checks import CheckOptions, check, options_of
from grader.checks.suites.questions import with_question
from grader.errors import ExerciseError

_EXAMPLE = 'Write @pytest.mark.points(2, hint="...", question="Q1", extra=True).'
# pytest takes any mark in silence. These can only be meant to decide a score, or who sees it.
_MEANT_FOR_POINTS = "weight score max_score grade marks extra extra_credit bonus hint check"
_MEANT_TO_HIDE = "hidden", "visibility"


def options_of_test(test: str, item: pytest.Item) -> CheckOptions:
    """Return a test's options, without any that `refuse_unused_marks` objects to."""
    return with_question(replace(_given_options(test, item), criterion=None), item)


def refuse_unused_marks(test: str, item: pytest.Item) -> None:
    """Raise an ExerciseError if a test has a mark or an option that would have no effect."""
    if problem := next(filter(None, map(_mark_problem, item.iter_markers())), None):
        raise ExerciseError(f"{test}: {problem}")
    has_check = options_of(getattr(item, "obj", None)) != CheckOptions()
    if has_check and item.get_closest_marker("points"):
        raise ExerciseError(f"{test} has both @check and @pytest.mark.points. Keep one.")
    options = _given_options(test, item)
    if options.criterion:
        raise ExerciseError(f"{test}: a test can't have a `criterion`. Move it to rubric.py.")
    if options.question not in (None, with_question(options, item).question):
        raise ExerciseError(f"{test} is given two different questions. Keep one.")


def _given_options(test: str, item: pytest.Item) -> CheckOptions:
    mark = item.get_closest_marker("points")
    if not mark:
        return options_of(getattr(item, "obj", None))
    try:
        given = dict(zip(("points", "hint"), mark.args, strict=False)) | dict(mark.kwargs)
        return options_of(check(**given)(lambda: None))
    except (TypeError, ValueError) as error:
        raise ExerciseError(f"{test}: {error}. Write @pytest.mark.points(2).") from None


def _mark_problem(mark: pytest.Mark) -> str | None:
    written = f"@pytest.mark.{mark.name}"
    if mark.name == "points":
        is_whole = len(mark.args) <= 2 and bool(mark.args or mark.kwargs)
        return None if is_whole else f"{written} needs the points. {_EXAMPLE}"
    if mark.name == "question":
        is_whole = len(mark.args) == 1 and mark.kwargs.keys() <= {"all_or_nothing"}
        return None if is_whole else f"{written} takes a name, and `all_or_nothing`. {_EXAMPLE}"
    if mark.name in _MEANT_TO_HIDE:
        return f"{written} hides nothing. Move the test to hidden_tests/, and remove the mark."
    is_misspelt = get_close_matches(mark.name.lower(), ("points", "question"), cutoff=0.8)
    if is_misspelt or mark.name in _MEANT_FOR_POINTS.split():
        return f"{written} has no effect. {_EXAMPLE}"
    return None
