"""Looking for an input that tells a surviving mutant from the reference.

A strategy draws a property's arguments, which need not be a function's. So the properties are run
on the reference, and the calls that they make are the candidates.
"""

import ast
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from msgspec import UNSET

from grader.authoring.add_case import command_for, make_case, named_inputs, try_case
from grader.authoring.calls import Answer, ask
from grader.authoring.findings import Witness
from grader.checks.evidence import call_text
from grader.checks.properties import Property, read_properties
from grader.checks.trial import Rejected
from grader.course.exercise import CaseEntry
from grader.course.yaml_text import one_line
from grader.engine.grader import Grader
from grader.errors import UsageError
from grader.intake.submission import Submission
from grader.report.model import Example
from grader.sandbox.session import Call, Session
from grader.values import wire
from grader.values.compare import fingerprint

_DRAWS = 1000  # in a thorough search, shared between the properties
_CONFIRMATIONS = 20  # for each mutant; an exercise's own comparison may accept every difference


class Search:
    """It tries the examples that students meet and, if `thorough`, draws new ones too."""

    def __init__(self, grader: Grader, reference: Submission, thorough: bool) -> None:
        self._grader, self._reference = grader, reference
        self._bench = grader.bench(reference)
        self._calls: dict[Example, str] = {}
        exercise = grader.exercise
        paths = [exercise.checks_folder(hidden) / "properties.py" for hidden in (False, True)]
        with grader.authors as authors:
            properties = [
                found
                for path in paths
                if path.is_file()
                for found in read_properties(exercise, path, authors)
                if found.draws and exercise.functions
            ]
            for found in properties:
                self._gather(found, _DRAWS // len(properties) if thorough else 0)
        # Hypothesis draws many small inputs, so the shortest call needs no shrinking to be read.
        shortest_first = sorted(self._calls, key=lambda example: len(self._calls[example]))
        with self._bench.session() as session:
            answers = {example: _ask(session, example) for example in shortest_first}
        self._answers = {example: got for example, got in answers.items() if not got.fault}

    def tell_apart(self, mutant: Submission) -> Witness | None:
        with self._grader.bench(mutant).session() as session:
            for example, got in islice(self._differences(session), _CONFIRMATIONS):
                wanted, exercise = self._answers[example], self._grader.exercise
                if self._catches(example, wanted, mutant):
                    command = command_for(exercise, example, raises=wanted.raises)
                    return Witness(self._calls[example], str(wanted), str(got), command)
        return None

    def _gather(self, found: Property, draws: int) -> None:
        from hypothesis import seed

        from grader.checks.drawing import drive, in_context

        with found.trial(self._bench) as trial:
            tried = 0

            def note(drawn: dict[str, Any]) -> None:
                nonlocal tried
                tried += 1
                with suppress(Rejected):
                    trial.attempt(drawn)
                    self._calls.update(self._usable(list(trial.session.calls)))
                if trial.session.fault:
                    trial.session.restart()

            def replay() -> None:
                for example in found.examples(self._bench) or []:
                    note(wire.revive(wire.unpack(example)[0]))

            in_context(replay)
            tried = 0
            for round_ in range(10):
                if tried < draws:
                    drive(seed(round_)(found.test), found.fixtures, note)

    def _usable(self, calls: list[Call]) -> Iterator[tuple[Example, str]]:
        """Those that a case could make."""
        for call in calls:
            if call.label in self._grader.exercise.functions:
                with suppress(wire.WireError, ValueError, SyntaxError):
                    parts = ["tuple", *call.flat_args[2:]], call.flat_kwargs
                    args, kwargs = (repr(wire.revive(part)) for part in parts)
                    ast.literal_eval(f"{args}, {kwargs}")
                    yield Example(call.label, args, kwargs), call_text(call)

    def _differences(self, session: Session) -> Iterator[tuple[Example, Answer]]:
        keep = self._grader.exercise.settings.keep_arguments
        for example, wanted in self._answers.items():
            got = _ask(session, example)
            if _gist(got) != _gist(wanted) or (keep and got.changed_argument):
                yield example, got

    def _catches(self, example: Example, wanted: Answer, mutant: Submission) -> bool:
        """Whether the case that the command would add passes the reference and fails the mutant."""
        exercise = self._grader.exercise
        if (inputs := named_inputs(exercise, example)) is None:
            return False
        try:
            one_line(wanted.value)
        except UsageError:  # no case can hold it
            return False
        expect = UNSET if wanted.raises else wanted.value
        case = make_case(exercise, CaseEntry("", inputs, expect, wanted.raises, example.function))
        right, wrong = (try_case(self._grader, case, s).verdict for s in (self._reference, mutant))
        return right == "passed" != wrong


def _ask(session: Session, example: Example) -> Answer:
    args, kwargs = ast.literal_eval(example.args), ast.literal_eval(example.kwargs)
    return ask(session, example.function, args, kwargs)


def _gist(answer: Answer) -> object:
    return answer.fault or answer.raises or fingerprint(answer.value)
