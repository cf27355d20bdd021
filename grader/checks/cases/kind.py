"""The kind of check for calls and variables in cases.yaml."""

from pathlib import Path
from typing import TYPE_CHECKING

from grader.checks import Check
from grader.checks.cases.checks import KIND, case_check, runs_authors_code, variable_check
from grader.checks.cases.judging import AnyCase, run_case
from grader.checks.cases.variables import VariableEntry, variable_cases
from grader.checks.context import CheckContext
from grader.checks.kind import Checker, CheckKind, CheckTools
from grader.checks.outcome import Outcome
from grader.exercise import Exercise, layout

if TYPE_CHECKING:
    from grader.checks.adding import CaseRequest, NewCase


class Cases(CheckKind):
    """Calls and variables. They run in the engine, unless one has a `compare` or a `!build`."""

    name = KIND
    heading = "Visible cases"
    has_fixed_inputs = True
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
        if in_checker := [case for case in cases if runs_authors_code(case)]:
            checker.ask("try_out", bool, in_checker)
        # Variables first: where checks share a process, a call could change one.
        return [*map(variable_check, variables), *map(case_check, calls)]

    def run(self, check: Check, tools: CheckTools) -> Outcome:
        if check.runs_authors_code:
            return tools.checker.ask("run", Outcome, check.spec)
        return run_case(tools.context, check.spec)

    def load(self, context: CheckContext, hidden: bool) -> object:
        from grader.checks.cases.in_checker import CasesInChecker

        return CasesInChecker(context.exercise, hidden)

    def new_case(self, exercise: Exercise, request: "CaseRequest") -> "NewCase":
        from grader.checks.cases.adding import NewCall

        return NewCall(exercise, request)
