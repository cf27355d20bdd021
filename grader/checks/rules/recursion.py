"""Calling a function, to tell a recursion that does the work from one that is never reached.

A visible rule uses only visible inputs, so that a students' copy gives the same verdict. Where the
calls show nothing for sure, the source has the last word.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from grader.checks import Check, evidence
from grader.checks.context import CheckContext
from grader.checks.registry import kinds_in
from grader.exercise import Case, Exercise
from grader.sandbox.children import Children
from grader.sandbox.faults import Fault
from grader.sandbox.objects.proxy import target_of
from grader.sandbox.operations.rules import MayHaveRecursed, RuleReading, WatchRecursion
from grader.sandbox.session import Session
from grader.values import holds_built

_SLOWER = 4  # a call takes this much longer while it is watched
_LONG = 300  # items, which is past the size at which a merge sort may stop splitting


def plain_calls(exercise: Exercise, function: str | None, hidden_too: bool) -> list[Case]:
    """Return the calls with plain arguments: of one function, or with none of all."""
    examples = [call for kind in kinds_in(exercise) for call in kind.example_calls(exercise)]
    return [
        case
        for case in (*exercise.cases, *examples)
        if function in (None, case.function) and case.function in exercise.functions
        if (hidden_too or not case.hidden) and not holds_built(case.entry.input)
    ]


def call_that_never_recurses(
    context: CheckContext, check: Check, reading: RuleReading
) -> str | None:
    """Return a call to show, if the code recurses on no input of a case, nor on a larger one."""
    exercise, function = context.exercise, check.subject
    calls = plain_calls(exercise, function, check.hidden)
    are_all_called = function or {*exercise.entry_points} <= {case.function for case in calls}
    if not (are_all_called and any(map(_is_telling, calls))):
        return None
    assert isinstance(context.children, Children)
    code = context.student_code
    seconds = code.load_seconds if code.is_notebook else _SLOWER * code.seconds
    limits = replace(code, seconds=seconds, check_seconds=max(seconds, code.check_seconds))
    with Session(context.children.for_programs(), limits, abandoned=context.abandoned) as session:
        try:
            session.perform(WatchRecursion(reading.recursive))
            for case in sorted(calls, key=_is_telling):
                has_returned = _call(session, case, lambda value: value)
                if session.perform(MayHaveRecursed()) or not (has_returned or case.entry.raises):
                    return None
        except Fault:
            return None
        shown = evidence.call_text(session.calls[-1])
        return None if _recurses_on_more(session, calls) else f"`{shown}`"


def _is_telling(case: Case) -> bool:
    """Return whether a call is given anything. One of `[]` or 0 is a base case for everyone."""
    plain = int, float, str, list, tuple, dict, set
    values = case.entry.input.values()
    return not case.entry.raises and any(type(value) in plain and value for value in values)


def _recurses_on_more(session: Session, calls: list[Case]) -> bool:
    """Try larger inputs, in case the exercise's own are all base cases to this student."""
    try:
        for grow in (_next, _nested, _larger):
            for case in [case for case in calls if _is_telling(case)][-3:]:
                _call(session, case, grow)
                if session.perform(MayHaveRecursed()):
                    return True
    except Fault:  # code that doesn't recurse may well be too slow for them
        pass
    return False


def _call(session: Session, case: Case, change: Callable[[Any], Any]) -> bool:
    """Make a call with each argument changed, and return whether it raised nothing."""
    kwargs = {name: change(value) for name, value in case.kwargs.items()}
    try:
        session.look_up(case.function)(*map(change, case.args), **kwargs)
    except BaseException as error:
        if not target_of(error):
            raise
        return False
    return True


def _next(value: Any) -> Any:
    return value + 3 if type(value) is int else value * 2 if type(value) in (str, list) else value


def _nested(value: Any) -> Any:
    if type(value) is dict:
        return {**value, "": value}
    return [*value, value] if type(value) is list else value


def _larger(value: Any) -> Any:
    if type(value) in (str, list, tuple) and value:
        return value * -(-_LONG // len(value))
    return value + 20 if type(value) is int else value
