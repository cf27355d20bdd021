"""Cases: one call, and the value or the exception that it should give."""

from collections.abc import Callable, Iterator
from inspect import signature
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from grader.checks.clues.in_results import printed_not_returned
from grader.checks.clues.in_values import clue_in_values
from grader.checks.context import CheckContext
from grader.checks.evidence import (
    call_text,
    clue_in_result,
    failure,
    passed,
    refused_file,
    students_error,
)
from grader.checks.kinds import Checker, CheckKind, CheckTools
from grader.checks.model import Check, CheckOptions
from grader.checks.outcome import Outcome, Step
from grader.course import layout
from grader.course.exercise import Case, Exercise
from grader.errors import ExerciseError, GradeError
from grader.sandbox.faults import Fault
from grader.sandbox.objects.proxy import target_of
from grader.sandbox.session import Session
from grader.storage import digest
from grader.values import wire
from grader.values.compare import Difference, difference
from grader.values.hashes import content_hash, value_hash
from grader.values.show import Marked, highlight, show

CHANGED_ARGUMENT = "Your function changed its argument. Work on a copy."
RETURNED_NONE = "Your function returned None. Is a `return` missing?"

Comparison = Callable[[Any], Any]  # whether it accepts a result


class Cases(CheckKind):
    """A case runs in the engine, unless it names a comparison of the author's."""

    name = "case"
    heading = "Visible cases"
    diagnoses = True
    is_case = True

    def files(self, exercise: Exercise, hidden: bool) -> list[Path]:
        path = exercise.checks_folder(hidden) / layout.CASES
        return [path] if path.is_file() else []

    def collect(self, exercise: Exercise, hidden: bool, checker: Checker) -> Iterator[Check]:
        cases = [case for case in exercise.cases if case.hidden == hidden]
        if compared := [case for case in cases if case.entry.compare]:
            checker.ask("try_out", bool, compared)
        return map(case_check, cases)

    def run(self, check: Check, tools: CheckTools) -> Outcome:
        if check.runs_authors_code:
            return tools.checker.ask("run", Outcome, check.spec)
        return _run(tools.context, check.spec, None)

    def load(self, context: CheckContext, hidden: bool) -> "Comparisons":
        return Comparisons(context.exercise, hidden)


def case_check(case: Case) -> Check:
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


class Comparisons:
    """The author's compare.py, in a checker. For a hidden case, the hidden one comes first."""

    def __init__(self, exercise: Exercise, hidden: bool) -> None:
        from grader.checks.authors_code import AuthorsCode

        self._authors = AuthorsCode(exercise, hidden)
        paths = [folder / layout.COMPARISONS for folder in layout.checks_folders(exercise, hidden)]
        self._modules = [self._authors.load(path) for path in paths if path.is_file()]

    def try_out(self, context: CheckContext, cases: list[Case]) -> bool:
        """So that a broken comparison is the author's error, and not every student's failure."""
        for case in cases:
            try:
                if not case.entry.raises:
                    self._comparison(case)(wire.copy(case.entry.expect))
            except Exception as error:
                raise self._authors.blame(error) from error
        return True

    def run(self, context: CheckContext, case: Case) -> Outcome:
        if context.children is None:
            return Outcome("passed" if self.try_out(context, [case]) else "failed")
        return _run(context, case, self._comparison(case))

    def _comparison(self, case: Case) -> Comparison:
        entry = case.entry
        found = [getattr(module, str(entry.compare), None) for module in self._modules]
        if not (function := next(filter(callable, found), None)):
            raise ExerciseError(
                f"{case.place}: there is no comparison `{entry.compare}`. Define "
                f"`{entry.compare}(actual, expected)` in compare.py, beside exercise.yaml."
            )
        wants_input = "input" in signature(function).parameters
        extra = {"input": wire.copy(entry.input)} if wants_input else {}
        return lambda actual: function(actual, wire.copy(entry.expect), **extra)


def _run(context: CheckContext, case: Case, comparison: Comparison | None) -> Outcome:
    args, kwargs = wire.copy([case.args, case.kwargs])
    with context.session() as session:
        try:
            try:
                actual = session.look_up(case.function)(*args, **kwargs)
            except (Exception, SystemExit) as error:
                if not (target_of(error) and _is_a(error, case.entry.raises)):
                    raise
                return passed(session)
            outcome = _assess(context, session, case, comparison, actual)
            return replace(outcome, returned=content_hash(actual))
        except (Exception, SystemExit, Fault) as error:
            if blamed := students_error(context, session, error, expected=_expectation(case)):
                return blamed
            raise


def _assess(
    context: CheckContext, session: Session, case: Case, comparison: Comparison | None, actual: Any
) -> Outcome:
    entry = case.entry

    def failed(message: str, found: Difference | None = None, **detail: Any) -> Outcome:
        if found is None:
            expected, got = _expectation(case), Marked(show(actual, 400))
        else:
            expected, got = highlight(entry.expect, actual, found.path, found.actual_path)
        how = "changed" if message == CHANGED_ARGUMENT else value_hash(actual)
        detail |= {"steps": [Step(call_text(session.calls[0]))], "expected": expected}
        return failure(context, session, "failed", message, how, actual=got, **detail)

    if entry.raises:
        message = f"Your function should raise {entry.raises} here, but it returned a value."
        return failed(message, clue=clue_in_result(session))
    if comparison:
        try:
            if not comparison(actual):
                return failed("The exercise's comparison did not accept your result.")
        except GradeError:
            raise
        except (Exception, SystemExit) as error:
            outcome = failed(f"The exercise's comparison did not accept your result: {error}")
            return replace(outcome, doubtful=True, refusal=refused_file(session, error))
    elif actual is None and entry.expect is not None:
        printed = session.take_printed()
        clue = printed_not_returned(entry.expect, printed)
        return failed(RETURNED_NONE, printed=printed, clue=clue)
    elif found := difference(entry.expect, actual, entry.tolerance, bool(entry.any_order)):
        clue = clue_in_values(entry.expect, actual, entry.tolerance, bool(entry.any_order))
        return failed(str(found), found, clue=clue or clue_in_result(session))
    if session.changed_argument and context.exercise.settings.keep_arguments:
        return failed(CHANGED_ARGUMENT)
    return passed(session)


def _expectation(case: Case) -> Marked:
    entry = case.entry
    return Marked(f"raises {entry.raises}" if entry.raises else show(entry.expect, 400))


def _is_a(error: BaseException, name: str | None) -> bool:
    """By name, since the class may be the student's own."""
    names = {kind.__name__ for kind in type(error).__mro__}
    return name is not None and name.rpartition(".")[2] in names
