"""Getting a case's value from the student's code, and holding it to the expected one."""

import dataclasses
from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from grader.checks.cases.variables import VariableCase
from grader.checks.clues.in_results import printed_not_returned
from grader.checks.clues.in_values import clue_in_values
from grader.checks.context import CheckContext
from grader.checks.evidence import (
    call_text,
    clue_in_result,
    failure,
    inert,
    passed,
    refused_file,
    students_error,
)
from grader.checks.outcome import Outcome, Reason, Step
from grader.errors import ExerciseError, GradeError
from grader.exercise import Case
from grader.sandbox import faults
from grader.sandbox.calls import Call
from grader.sandbox.faults import Fault
from grader.sandbox.objects.proxy import target_of
from grader.sandbox.session import Session
from grader.values import holds_built, wire
from grader.values.compare import Difference, difference
from grader.values.hashes import content_hash, value_hash
from grader.values.numbers import doubtful_residue, floats_in, holds_all
from grader.values.show import Marked, has_table, highlight, show_alone

CHANGED_ARGUMENT = "Your function changed its argument. Work on a copy."
_RETURNED_NONE = "Your function returned None. Is a `return` missing?"

AnyCase = Case | VariableCase
Comparison = Callable[[Any], Any]  # whether it accepts a result


def run_case(
    context: CheckContext,
    case: AnyCase,
    comparison: Comparison | None = None,
    make: Callable[[Any], Any] = wire.copy,
    mirrors: bool = False,
) -> Outcome:
    """Run a case. With no `comparison`, its value must equal the expected one.

    `make` turns the case's own values into those that are used.
    """
    if holds_built(case.entry.expect):
        entry: Any = replace(case.entry, expect=make(case.entry.expect))
        case = dataclasses.replace(case, entry=entry)
    with context.session(mirrors) as session:
        run = _CaseRun(context, session, case, comparison)
        try:
            return run.call(case, make) if isinstance(case, Case) else run.read(case)
        except (Exception, SystemExit, Fault) as error:
            if blamed := students_error(context, session, error, expected=run.expectation()):
                return blamed
            if session.refusal:  # the code has asked a `!build`'s object for what it can't have
                return failure(context, session, "error", session.refusal)
            raise


class _CaseRun:
    def __init__(
        self, context: CheckContext, session: Session, case: AnyCase, comparison: Comparison | None
    ) -> None:
        self._context, self._session, self._comparison = context, session, comparison
        self._case, self._entry = case, case.entry
        self._giving: Call | None = None  # the operation that gave the actual value

    def expectation(self) -> Marked:
        if isinstance(self._case, Case) and self._case.entry.raises:
            return Marked(f"raises {self._case.entry.raises}")
        return show_alone(self._entry.expect)

    def read(self, case: VariableCase) -> Outcome:
        actual = self._session.read_variable(case.entry.variable)
        self._giving = self._session.last_result
        return self._mismatch(actual) or passed(self._session)

    def call(self, case: Case, make: Callable[[Any], Any]) -> Outcome:
        args, kwargs = make([case.args, case.kwargs])
        try:
            actual = self._session.look_up(case.function)(*args, **kwargs)
        except (Exception, SystemExit) as error:
            if not (target_of(error) and _is_a(error, case.entry.raises)):
                raise
            return passed(self._session)
        self._giving = self._session.last_result
        return replace(
            self._assess_result(case, actual), returned=content_hash(self._as_data(actual))
        )

    def _assess_result(self, case: Case, actual: Any) -> Outcome:
        session, entry = self._session, case.entry
        if actual is ...:
            return self._failed(faults.unanswered().message, actual)
        if entry.raises:
            message = f"Your function should raise {entry.raises} here, but it returned a value."
            return self._failed(message, actual, clue=clue_in_result(session))
        if actual is None and entry.expect is not None and not self._comparison:
            printed = session.take_printed()
            clue = printed_not_returned(entry.expect, printed)
            return self._failed(
                _RETURNED_NONE, actual, reason="returned_none", printed=printed, clue=clue
            )
        if mismatch := self._mismatch(actual):
            return mismatch
        if session.changed_argument and self._context.exercise.settings.keep_arguments:
            return self._failed(CHANGED_ARGUMENT, actual, reason="changed_argument")
        return passed(session)

    def _mismatch(self, actual: Any) -> Outcome | None:
        if self._comparison:
            return self._refusal(self._comparison, actual)
        entry, any_order = self._entry, bool(self._entry.any_order)
        if found := difference(entry.expect, actual, entry.tolerance, any_order):
            clue = clue_in_values(entry.expect, actual, entry.tolerance, any_order)
            clue = clue or clue_in_result(self._session)
            return self._failed(str(found), actual, found, clue=clue)
        if entry.tolerance is None:
            self._refuse_to_guess(actual)
        return None

    def _refuse_to_guess(self, actual: Any) -> None:
        """Give no score if a value passes only because a number that may be meant counts as 0."""
        case, entry = self._case, self._entry
        inputs = [case.args, case.kwargs] if isinstance(case, Case) else []
        if not (doubtful := doubtful_residue(entry.expect, inputs)):
            return
        margin = max(abs(each) for each in floats_in(entry.expect) if each == each) / 1e6
        is_misplaced = difference(entry.expect, actual, margin, bool(entry.any_order))
        if is_misplaced or not holds_all(actual, doubtful):
            raise ExerciseError(
                f'The case "{entry.name}" expects a tiny number that may be only a rounding error. '
                "If it stands for zero, expect 0. If it is meant, give the case a `tolerance`."
            )

    def _refusal(self, comparison: Comparison, actual: Any) -> Outcome | None:
        message = "The exercise's comparison did not accept your result"
        try:
            return None if comparison(actual) else self._failed(f"{message}.", actual)
        except GradeError:
            raise
        except (Exception, SystemExit) as error:
            outcome = self._failed(f"{message}: {error}", actual)
            return replace(
                outcome, maybe_check_fault=True, refusal=refused_file(self._session, error)
            )

    def _failed(
        self,
        message: str,
        actual: Any,
        found: Difference | None = None,
        reason: Reason | None = None,
        **detail: Any,
    ) -> Outcome:
        session, case = self._session, self._case
        if found is None:
            expected, got = self.expectation(), show_alone(actual)
        elif found.is_in_structure:
            from grader.values.structures import highlight_structures

            paths = found.path, found.actual_path
            expected, got = highlight_structures(self._entry.expect, actual, *paths)
        elif found.tables:
            expected, got = found.tables()
        else:
            expected, got = highlight(self._entry.expect, actual, found.path, found.actual_path)
        if isinstance(case, Case):
            detail["steps"] = [Step(call_text(session.calls[0]))]
        else:
            detail["variable"] = case.entry.variable
        detail |= {"expected": expected, "actual": got}
        how = "changed" if reason == "changed_argument" else self._signature(actual)
        outcome = failure(self._context, session, "failed", message, how, **detail)
        return replace(outcome, reason=reason)

    def _signature(self, actual: Any) -> str:
        # Students' copies store this for a mistake that gives an array where none is expected.
        is_unasked = has_table(actual) and not has_table(self._entry.expect)
        return (
            "failed" if is_unasked and not self._comparison else value_hash(self._as_data(actual))
        )

    def _as_data(self, actual: Any) -> Any:
        """Return a result with no cycle in it, and with text in place of each provided object."""
        call = self._giving
        return inert(call.returned()) if call and call.after else actual


def _is_a(error: BaseException, name: str | None) -> bool:
    """Return whether an error is of the class with this name, which may be the student's own."""
    names = {kind.__name__ for kind in type(error).__mro__}
    return name is not None and name.rpartition(".")[2] in names
