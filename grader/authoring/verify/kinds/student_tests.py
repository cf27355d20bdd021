"""Verifying an exercise in which students write tests."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from grader.checks.student_tests.interface import withheld_names
from grader.checks.student_tests.kind import catching
from grader.engine.grader import Grader
from grader.engine.scoring import ScoreOptions


def gaps(grader: Grader) -> Iterator[str]:
    """Yield warnings of names that tests can't use, and of a reference with no tests of its own."""
    exercise = grader.exercise
    if exercise.settings.student_tests and (names := withheld_names(exercise)):
        yield (
            f"Students' tests can't use {', '.join(names)}, which some mistake lacks. "
            "Define it in each mistake, or start a helper's name with `_`."
        )
    if grader.reference_checks != grader.checks:
        tests = exercise.shown(exercise.solutions_folder / str(exercise.settings.student_tests))
        yield f"Nothing shows that tests can catch each mistake. Write tests that do in {tests}."


def caught_by_authors_tests(grader: Grader, options: ScoreOptions) -> dict[Path, str]:
    """Return the mistakes that the author's own tests catch, each with the check that says so."""
    checks = [check for check in grader.reference_checks if check not in grader.code_checks]
    if not (grader.reference and checks):
        return {}
    results = grader.score(grader.reference, replace(options, checks=checks)).results
    passed = {check.name for check, outcome in results if not outcome.failed}
    return {path: catching(path) for path in grader.exercise.mistakes if catching(path) in passed}
