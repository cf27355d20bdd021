"""What a checker does for the hidden doctests that hold their answers back."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from importlib import import_module

from grader.checks.context import CheckContext
from grader.checks.doctests.holding_back.evaluator import Evaluator
from grader.checks.doctests.holding_back.judgements import Judgements
from grader.checks.doctests.holding_back.leaks import Leak
from grader.checks.doctests.remote import RemoteDoctest
from grader.checks.doctests.running import Doctest, run_doctest
from grader.checks.outcome import Outcome
from grader.errors import MachineError
from grader.exercise import Exercise, layout
from grader.sandbox.faults import Fault
from grader.sandbox.session import Session

_SLOW_IMPORTS = {"numpy": rb"\b(np|numpy)\.", "pandas": rb"\b(pd|pandas)\."}
_SENT_DATA = "compares data with an object that has operators of its own. Compare plain data"
_SENT_FUNCTION = "passes on a function that has an `assert`. Record its calls, and assert later"


class HoldingBackRunner:
    """Its public methods are a checker's tasks. It imports once what each would have to."""

    def __init__(self, exercise: Exercise) -> None:
        path = exercise.hidden_folder / layout.CASES
        cases = path.read_bytes() if path.is_file() else b""
        for library, use in _SLOW_IMPORTS.items():
            if re.search(use, cases):
                with suppress(ImportError):
                    import_module(library)

    def run(self, context: CheckContext, test: Doctest) -> Outcome:
        """Run a doctest on the submission.

        A comparison with data is left to an object of the student's only if the reference needs
        that too. With no reference, it is if the exercise has any class.
        """

        @cache
        def needed() -> set[int | None]:
            with context.reference_session() as session:
                return {comparison for comparison, _ in _what_is_sent(session, test)}

        def may_send(comparison: int) -> bool:
            assert test.vocabulary
            return comparison in needed() if context.reference else test.vocabulary.has_classes

        return run_doctest(context, test, partial(_evaluator, test, may_send))

    def given_away(self, context: CheckContext, test: Doctest) -> list[Leak]:
        """Run a doctest on the reference, and return the examples that sent it their answers."""
        with context.session() as session:
            return [leak for _, leak in _what_is_sent(session, test)]


def _what_is_sent(session: Session, test: Doctest) -> list[tuple[int | None, Leak]]:
    """Run a right answer, and list what it had to be sent, with the number of any comparison."""
    sent: list[tuple[int | None, Leak]] = []

    def note(comparison: int) -> bool:
        sent.append((comparison, (at, _SENT_DATA)))
        return True

    with suppress(Fault):
        evaluator = _evaluator(test, note, session, test.start(session))
        for at, example in enumerate(test.examples):
            evaluator.run(example)
            if evaluator.sent_assertions:
                sent.append((None, (at, _SENT_FUNCTION)))
    session.raise_if_broken()
    if session.fault and session.fault.maybe_machine_fault:
        raise MachineError("The reference gave no answer. Grade again.")
    return list(dict.fromkeys(sent))


def _evaluator(
    test: Doctest, may_send: Callable[[int], bool], session: Session, remote: RemoteDoctest
) -> Evaluator:
    vocabulary = test.vocabulary
    assert vocabulary
    if not Judgements(test.examples, vocabulary).students:
        # Then the task is to write a function such as `sum`, though no file of the author's has it.
        defined = [*vocabulary.redefined, *session.loading.loaded.names]
        vocabulary = replace(vocabulary, redefined=defined)
    return Evaluator(remote, test.examples, vocabulary, may_send)
