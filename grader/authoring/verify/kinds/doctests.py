"""Verifying hidden doctests."""

from collections.abc import Iterator
from contextlib import closing

from grader.checks.doctests.checks import KIND
from grader.checks.doctests.holding_back.leaks import Leak, describe, leaks_in
from grader.checks.doctests.holding_back.vocabulary import vocabulary_of
from grader.checks.doctests.running import Doctest
from grader.engine.grader import Grader
from grader.exercise import layout


def given_away(grader: Grader) -> Iterator[str]:
    """Warn of each hidden doctest that has to send its answer to the student's process."""
    exercise = grader.exercise
    checks = [check for check in grader.checks if check.kind == KIND and check.hidden]
    if not checks:
        return
    hidden_modules = [name.removesuffix(".py") for name in layout.authors_files(exercise, True)]
    with closing(grader.checker(KIND, hidden=True)) as checker:
        for check in checks:
            test: Doctest = check.spec
            vocabulary = vocabulary_of(exercise, test.examples)
            found = leaks_in(test.examples, vocabulary, hidden_modules)
            if not found and test.vocabulary and exercise.reference:
                found = checker.ask("given_away", list[Leak], test)
            if found:
                yield describe(check.name, test.examples, found[0])
