"""`grade add-case --input`: a new case that makes one call."""

from dataclasses import dataclass
from typing import Any

from msgspec import UNSET
from msgspec.structs import replace

from grader.checks import Check
from grader.checks.adding import CaseRequest, Disagreement, NewCase, numbered_name
from grader.checks.cases.checks import builds, case_check
from grader.checks.context import CheckContext
from grader.errors import GradeError, UsageError
from grader.exercise import Case, CaseEntry, Exercise
from grader.exercise.cases_file import CaseError, CaseMaker, unused_comparison
from grader.exercise.layout import checks_folders
from grader.exercise.modules import declared_parameters
from grader.exercise.parameters import misfit
from grader.exercise.yaml.array_sources import as_written
from grader.exercise.yaml.writing import case_text, read_value
from grader.sandbox.faults import Fault
from grader.sandbox.session import Session
from grader.storage import digest
from grader.values import wire
from grader.values.show import show


@dataclass(frozen=True)
class CallResult:
    """What a solution did when it was called."""

    value: Any = None
    raises: str | None = None
    fault: str | None = None  # it ran out of time, say
    changed_argument: bool = False

    def __str__(self) -> str:
        if self.fault or self.raises:
            return self.fault or f"raises {self.raises}"
        return show(self.value, 400) + (", and changes its argument" * self.changed_argument)


class NewCall(NewCase):
    """A new case with an `input`, and an `expect` or a `raises`."""

    default_name = "Case"
    expected_words = taken_words = "the value"
    without_reference = "Give --expect."

    def __init__(self, exercise: Exercise, request: CaseRequest) -> None:
        super().__init__(exercise, request)
        options, folders = request.options, checks_folders(exercise, self.hidden)
        inputs = read_value(options["input"], "--input", folders)
        if not isinstance(inputs, dict) or not all(isinstance(key, str) for key in inputs):
            raise UsageError("--input needs the parameters' names, such as '{xs: [1, 2]}'.")
        expect = options["expect"]
        self._entry = CaseEntry(
            name=self.name,
            input=inputs,
            expect=UNSET if expect is None else read_value(expect, "--expect", folders),
            raises=options["raises"],
            function=options["function"],
            why=self.why,
            tolerance=options["tolerance"],
            any_order=options["any_order"],
        )
        self._case = make_case(exercise, self._entry, self.hidden)
        self._result: CallResult | None = None

    def free_name(self) -> str:
        cases = self.exercise.cases
        return numbered_name(self.default_name, len(cases) + 1, {c.entry.name for c in cases})

    def twin(self) -> str | None:
        key = input_key(self._case)
        return next((case.place for case in self.exercise.cases if input_key(case) == key), None)

    def expect_what_it_gives(self, reference: CheckContext) -> None:
        if builds(self._case):
            raise UsageError(
                "A case with `!build` needs --expect, which the reference then checks."
            )
        result = self._result_of(reference)
        if result.raises or result.fault:
            remedy = f" If it should, give --raises {result.raises}." if result.raises else ""
            raise Disagreement(f"The reference gave no value: {result}.{remedy}")
        self._entry = replace(self._entry, expect=as_written(result.value))
        self._case = make_case(self.exercise, self._entry, self.hidden)

    def check(self) -> Check:
        return case_check(self._case)

    def text(self) -> str:
        entry = self._entry
        if problem := unused_comparison(entry, self.exercise.settings):
            raise UsageError(f"The case can't be added: {problem}")
        fields = {
            "name": entry.name,
            "function": self._case.function if len(self.exercise.functions) > 1 else UNSET,
            "input": entry.input,
            "expect": entry.expect,
            "raises": entry.raises or UNSET,
            "tolerance": UNSET if entry.tolerance is None else entry.tolerance,
            "any_order": entry.any_order or UNSET,
            "why": entry.why or UNSET,
        }
        return case_text({key: value for key, value in fields.items() if value is not UNSET})

    def comparison(self, reference: CheckContext) -> str:
        entry = self._entry
        if builds(self._case):
            return ""  # the outcome's own lines show both
        yours = f"raises {entry.raises}" if entry.raises else show(entry.expect, 400)
        return f"  you expect  {yours}\n  reference   {self._result_of(reference)}\n"

    def _result_of(self, reference: CheckContext) -> CallResult:
        if self._result is None:
            with reference.session() as session:
                self._result = ask(session, self._case.function, self._case.args, self._case.kwargs)
        return self._result


def make_case(exercise: Exercise, entry: CaseEntry, hidden: bool = True) -> Case:
    """Return the case as it would be read from cases.yaml, or raise a UsageError.

    An entry that expects nothing yet is taken to expect None.
    """
    functions = list(exercise.functions)
    if entry.function is None and len(functions) > 1:
        raise UsageError(f"Add --function with one of {', '.join(functions)}.")
    expect = None if entry.expect is UNSET and not entry.raises else entry.expect
    entry = replace(entry, expect=expect, any_order=entry.any_order or None)
    try:
        case = CaseMaker(exercise).make(entry, hidden, "the new case", exercise.cases)
    except CaseError as error:
        raise UsageError(f"The case can't be added: {error.problem}") from None
    declared = declared_parameters(exercise)
    if case.function in declared and (problem := misfit(declared[case.function], entry.input)):
        raise UsageError(f"{case.function} {problem}")
    return case


def input_key(case: Case) -> str:
    """Return a hash that is the same for cases that make the same call."""
    return digest(case.function, wire.flatten([case.args, sorted(case.kwargs.items())]))


def ask(
    session: Session, function: str, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> CallResult:
    """Call a solution's function on copies of the arguments, and return what it did."""
    session.changed_argument = False
    try:
        value = session.look_up(function)(*wire.copy(args), **wire.copy(kwargs))
    except GradeError:
        raise
    except Fault as fault:
        session.restart()
        return CallResult(fault=fault.message)
    except (Exception, SystemExit) as error:
        return CallResult(raises=type(error).__name__)
    return CallResult(value, changed_argument=session.changed_argument)
