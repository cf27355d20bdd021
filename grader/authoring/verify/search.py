"""Looking for an input that tells a surviving mutant from the reference.

A strategy draws a property's arguments, which need not be a function's. So the properties are run
on the reference, and the calls that they make are the candidates.
"""

from collections.abc import Iterator
from contextlib import closing
from itertools import islice

from msgspec import UNSET

from grader.authoring.add_case import make_case, try_case
from grader.authoring.calls import CallResult, ask
from grader.authoring.verify.findings import Witness
from grader.checks.cases.commands import command_for, named_inputs
from grader.checks.outcome import LiteralCall
from grader.checks.properties.kind import Properties
from grader.engine.grader import Grader
from grader.errors import UsageError
from grader.exercise import CaseEntry, Limits
from grader.exercise.yaml.writing import one_line
from grader.sandbox.session import Session
from grader.submission import Submission
from grader.values.hashes import content_hash

_DRAWS = 1000  # in a thorough search, shared between the properties
_CONFIRMATIONS = 20  # for each mutant; an exercise's own comparison may accept every difference


class Search:
    """It tries the examples that students meet and, if `thorough`, draws new ones too."""

    def __init__(
        self, grader: Grader, reference: Submission, limits: Limits, thorough: bool
    ) -> None:
        self._grader, self._reference, self._limits = grader, reference, limits
        self._texts = dict(_calls_made(grader, _DRAWS if thorough else 0))
        # Hypothesis draws many small inputs, so the shortest call needs no shrinking to be read.
        shortest_first = sorted(self._texts, key=lambda call: len(self._texts[call]))
        with grader.context(reference, limits).session() as session:
            results = {call: _ask(session, call) for call in shortest_first}
        self._wanted = {call: result for call, result in results.items() if not result.fault}

    def tell_apart(self, mutant: Submission) -> Witness | None:
        with self._grader.context(mutant, self._limits).session() as session:
            for call, got in islice(self._differences(session), _CONFIRMATIONS):
                wanted = self._wanted[call]
                if self._catches(call, wanted, mutant):
                    command = command_for(self._grader.exercise, call, raises=wanted.raises)
                    return Witness(self._texts[call], str(wanted), str(got), command)
        return None

    def _differences(self, session: Session) -> Iterator[tuple[LiteralCall, CallResult]]:
        keep = self._grader.exercise.settings.keep_arguments
        for call, wanted in self._wanted.items():
            got = _ask(session, call)
            if _gist(got) != _gist(wanted) or (keep and got.changed_argument):
                yield call, got

    def _catches(self, call: LiteralCall, wanted: CallResult, mutant: Submission) -> bool:
        """Whether the case that the command would add passes the reference and fails the mutant."""
        exercise = self._grader.exercise
        if (inputs := named_inputs(exercise, call)) is None:
            return False
        entry = CaseEntry(
            name="",
            input=inputs,
            expect=UNSET if wanted.raises else wanted.value,
            raises=wanted.raises,
            function=call.function,
        )
        try:
            one_line(wanted.value)
            case = make_case(exercise, entry)
        except UsageError:  # no case can hold it
            return False
        right = try_case(self._grader, case, self._reference, self._limits)
        return not right.failed and try_case(self._grader, case, mutant, self._limits).failed


def _calls_made(grader: Grader, draws: int) -> Iterator[tuple[LiteralCall, str]]:
    """By the properties on the reference, with about this many new examples among them."""
    properties = [c for c in grader.checks if c.kind == Properties.name and c.spec.draws]
    for check in properties if grader.exercise.functions else []:
        with closing(grader.checker(check.kind, check.hidden)) as checker:
            share = draws // len(properties)
            yield from checker.ask("calls_made", list[tuple[LiteralCall, str]], check.spec, share)


def _ask(session: Session, call: LiteralCall) -> CallResult:
    return ask(session, call.function, *call.arguments())


def _gist(result: CallResult) -> object:
    return result.fault or result.raises or content_hash(result.value)
