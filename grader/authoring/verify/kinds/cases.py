"""Verifying cases that make a call, and finding a new one that catches a surviving mutant."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from msgspec import UNSET

from grader.authoring.add_case import try_check
from grader.authoring.verify.findings import Witness
from grader.authoring.verify.kinds.properties import calls_made
from grader.checks.cases.adding import CallResult, ask, input_key, make_case
from grader.checks.cases.checks import case_check
from grader.checks.cases.commands import command_for, named_inputs
from grader.checks.outcome import LiteralCall
from grader.checks.programs.entry import run_cases
from grader.engine.grader import Grader
from grader.errors import UsageError
from grader.exercise import CaseEntry, Exercise, Limits, layout
from grader.exercise.parameters import bind, misfit, parameters_in
from grader.exercise.yaml.writing import one_line
from grader.sandbox.session import Session
from grader.submission import Submission
from grader.text import count, read_utf8
from grader.values.hashes import content_hash

_MANY_CASES = 30
_DRAWS = 1000  # in a thorough search, shared between the properties
_CONFIRMATIONS = 20  # for each mutant; an exercise's own comparison may accept every difference


class CallSearch:
    """Looks for a call that tells a surviving mutant from the reference.

    The candidates are the calls that the properties make: on the examples that students meet and,
    if `thorough`, on new ones too.
    """

    def __init__(
        self, grader: Grader, reference: Submission, limits: Limits, thorough: bool
    ) -> None:
        self._grader, self._reference, self._limits = grader, reference, limits
        self._texts = dict(calls_made(grader, _DRAWS if thorough else 0))
        # Hypothesis draws many small inputs, so the shortest call needs no shrinking to be read.
        shortest_first = sorted(self._texts, key=lambda call: len(self._texts[call]))
        with grader.context(reference, limits).session() as session:
            results = {call: _ask(session, call) for call in shortest_first}
        self._wanted = {call: result for call, result in results.items() if not result.fault}

    @property
    def has_calls(self) -> bool:
        return bool(self._texts)

    def tell_apart(self, mutant: Submission) -> Witness | None:
        """Return a call that would catch the mutant as a case, if one is found."""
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
            if _comparable(got) != _comparable(wanted) or (keep and got.changed_argument):
                yield call, got

    def _catches(self, call: LiteralCall, wanted: CallResult, mutant: Submission) -> bool:
        """Return whether a case of this call would pass the reference and fail the mutant."""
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
            check = case_check(make_case(exercise, entry))
        except UsageError:  # no case can hold it
            return False
        right = try_check(self._grader, check, self._reference, self._limits)
        return not right.failed and try_check(self._grader, check, mutant, self._limits).failed


def _ask(session: Session, call: LiteralCall) -> CallResult:
    return ask(session, call.function, *call.arguments())


def _comparable(result: CallResult) -> object:
    return result.fault or result.raises or content_hash(result.value)


def repeated_inputs(exercise: Exercise) -> Iterator[str]:
    """Yield a warning for each case that makes the same call as an earlier one."""
    first: dict[str, str] = {}
    for case in exercise.cases:
        key = input_key(case)
        if key in first:
            yield f"{case.place}: the input repeats that of {first[key]}. Change or remove one."
        first.setdefault(key, case.place)


def thin_cover(exercise: Exercise) -> Iterator[str]:
    """Yield advice if a few cases are all that check a function or the program."""
    counts = Counter(case.function for case in exercise.cases if case.entry.input)
    mentioned = " ".join(
        read_utf8(path, "replace")
        for hidden in (False, True)
        for path in (
            exercise.checks_folder(hidden) / layout.PROPERTIES,
            *layout.suites(exercise, hidden),
        )
        if path.is_file()
    )
    words = set(re.findall(r"\w+", mentioned))
    thin = [
        f"`{function}` has only {count(cases, 'case')}"
        for function, cases in counts.items()
        if cases < _MANY_CASES and function.rpartition(".")[2] not in words
    ]
    runs = sum(bool(entry.run.typed and entry.prints) for _, entry in run_cases(exercise))
    if 0 < runs < _MANY_CASES and not mentioned:
        thin.append(f"The program has only {count(runs, 'case')} with input")
    if thin:
        yield (
            f"{', and '.join(thin)}. No property or test stands behind them, so a wrong answer "
            "that gets those right has full marks, even if every mutant is caught. "
            f"Run `grade strengthen {exercise.name}`."
        )


def stub_misfits(exercise: Exercise) -> Iterator[str]:
    """Yield a warning for each case that doesn't fit the stub's parameters.

    The engine goes by the reference's parameters, but students go by the stub's.
    """
    if not exercise.starter.is_file():
        return
    stub, file = parameters_in(exercise.starter), exercise.shown(exercise.starter)
    for function in dict.fromkeys(case.function for case in exercise.cases):
        if function not in stub:
            if function in parameters_in(exercise.reference):
                yield f"{file} doesn't define `{function}`. Add it, so students see its parameters."
            continue
        for case in (case for case in exercise.cases if case.function == function):
            if problem := misfit(stub[function], case.entry.input):
                yield f"{case.place}: in the stub, {function} {problem}"
            elif bind(stub[function], case.entry.input) != case.positional:
                yield f"{case.place}: the stub and the reference order the parameters differently."
