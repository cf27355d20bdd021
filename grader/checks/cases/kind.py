"""The kind of check for calls and variables in cases.yaml."""

from pathlib import Path
from typing import TYPE_CHECKING

from grader.checks import Check, CheckOptions
from grader.checks.cases.judging import AnyCase, run_case
from grader.checks.cases.variables import VariableCase, VariableEntry, variable_cases
from grader.checks.context import CheckContext
from grader.checks.kind import Checker, CheckKind, CheckTools
from grader.checks.outcome import Outcome
from grader.exercise import Case, Exercise, layout
from grader.storage import digest
from grader.values import wire
from grader.values.hashes import content_hash

if TYPE_CHECKING:
    from grader.checks.adding import CaseRequest, NewCase


class Cases(CheckKind):
    """Calls and variables. They run in the engine, unless one names an author's comparison."""

    name = "case"
    heading = "Visible cases"
    diagnoses = True
    is_case = True
    shows_one_call = True
    entry_type = VariableEntry

    def files(self, exercise: Exercise, hidden: bool) -> list[Path]:
        path = exercise.checks_folder(hidden) / layout.CASES
        return [path] if path.is_file() else []

    def collect(self, exercise: Exercise, hidden: bool, checker: Checker) -> list[Check]:
        variables = [case for case in variable_cases(exercise) if case.hidden == hidden]
        calls = [case for case in exercise.cases if case.hidden == hidden]
        cases: list[AnyCase] = [*variables, *calls]
        if compared := [case for case in cases if case.entry.compare]:
            checker.ask("try_out", bool, compared)
        # Variables first: where checks share a process, a call could change one.
        return [*map(_variable_check, variables), *map(case_check, calls)]

    def run(self, check: Check, tools: CheckTools) -> Outcome:
        if check.runs_authors_code:
            return tools.checker.ask("run", Outcome, check.spec)
        return run_case(tools.context, check.spec, None)

    def load(self, context: CheckContext, hidden: bool) -> object:
        from grader.checks.cases.comparisons import Comparisons

        return Comparisons(context.exercise, hidden)

    def new_case(self, exercise: Exercise, request: "CaseRequest") -> "NewCase":
        from grader.checks.cases.adding import NewCall

        return NewCall(exercise, request)


def case_check(case: Case) -> Check:
    """Return the check that makes this call."""
    entry = case.entry
    call = case.function, wire.flatten([case.args, case.kwargs])
    rules = entry.tolerance, entry.any_order, entry.compare and (entry.compare, list(entry.input))
    expectation = entry.raises, None if entry.raises else wire.flatten(entry.expect)
    return Check(
        id=entry.name,
        name=entry.name,
        kind=Cases.name,
        hidden=case.hidden,
        options=CheckOptions(entry.points, entry.hint),
        spec=case,
        content=digest(call, expectation, rules),
        runs_authors_code=bool(entry.compare),
        function=case.function,
        expected=entry.raises or content_hash(entry.expect),
        why=entry.why.strip() or None,
    )


def _variable_check(case: VariableCase) -> Check:
    entry = case.entry
    rules = entry.tolerance, entry.any_order, entry.compare
    return Check(
        id=entry.name,
        name=entry.name,
        kind=Cases.name,
        hidden=case.hidden,
        options=CheckOptions(entry.points, entry.hint),
        spec=case,
        content=digest(entry.variable, wire.flatten(entry.expect), rules),
        runs_authors_code=bool(entry.compare),
        subject=entry.variable,
        why=entry.why.strip() or None,
    )
