"""What it means when a property, a rubric item or a test returns a value.

pytest ignores the value, so `return total([]) == 0` would pass any answer.
"""

import ast
import inspect
import linecache
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from numbers import Real
from types import FunctionType, ModuleType
from typing import Any, Literal

from msgspec.structs import replace

from grader.checks.outcome import Outcome
from grader.errors import ExerciseError

Role = Literal["rubric", "property", "test"]  # only the first can earn a share

_Definition = ast.FunctionDef | ast.AsyncFunctionDef
_EMPTY: tuple[object, ...] = None, "", [], (), {}, set()
_DOES_NOT_HOLD = "This doesn't hold for your code."
_REMEDY = "Use `assert`, or return True or False."
_ASSERTING = "assert", "raises", "fail"  # in the name of a function


class Unmet(AssertionError):
    """What a check returned says that it has failed, or has earned only a share of its points."""

    def __init__(
        self, message: str, code: str | None, share: float | None = None, doubt: str | None = None
    ) -> None:
        super().__init__(message)
        self.code = code  # its `return`, if it has only one
        self.share = share  # if it returned one
        self.doubt = doubt  # why the check is to blame, unless the reference passes it

    def applied_to(self, failure: Outcome) -> Outcome:
        """Return the check's failure with its share, and with any doubt about the check."""
        return replace(
            failure,
            reason="returned_failure",
            share=self.share or 0,
            refusal=failure.refusal or self.doubt,
            maybe_check_fault=failure.maybe_check_fault or self.doubt is not None,
        )


def judge_returned(value: object, function: Any, place: str, role: Role) -> None:
    """Raise `Unmet` unless this value, which the author's function returned, lets its check pass.

    Raises an ExerciseError for a share that can't count. No message quotes the value, through
    which a student's code could pass on a hidden input.
    """
    function = inspect.unwrap(getattr(function, "__func__", function))
    is_bool = type(value).__name__ in ("bool", "bool_")  # NumPy's too
    is_number = issubclass(type(value), Real) and not is_bool
    number = round(float(value), 9) if is_number else 0  # type: ignore[arg-type]
    if is_bool:
        if not value:
            raise Unmet(_DOES_NOT_HOLD, _only_return(function))
    elif is_number and role == "rubric":
        _judge_share(number, place)
    elif is_number and not hasattr(value, "__index__") and 0 <= number <= 1:
        raise ExerciseError(
            f"{place} returns a share of its points, which only a function in rubric.py can do, "
            f"and only without @given. {_REMEDY}"
        )
    elif value is None and not _ends_in_a_verdict(function):
        return
    elif value is not None and role == "test" and _asserts(function):
        return  # it hands something on, as to another test
    elif number != 1:
        is_empty = any(type(value) is type(empty) and value == empty for empty in _EMPTY)
        raise _no_verdict(function, place, role, is_falsy=is_empty or (is_number and not number))


def refuse_return_to_hypothesis(error: BaseException, place: str) -> None:
    """Raise an ExerciseError if Hypothesis has objected to a returned value, even True."""
    # Only its words tell this health check from the others, which a student's code can set off.
    if type(error).__name__ == "FailedHealthCheck" and " returned " in str(error):
        raise ExerciseError(f"{place} returns a value, which Hypothesis refuses. Use `assert`.")


def _judge_share(share: float, place: str) -> None:
    if not 0 <= share <= 1:
        raise ExerciseError(
            f"{place} returned a number that is not from 0 to 1. Return the share of its points "
            "that was earned, such as `min(1, right / tried)`, and not the points themselves."
        )
    if share < 1:
        percent = min(99, max(1, round(100 * share)))
        earned = f"{percent}%" if share else "none"
        raise Unmet(f"This earns {earned} of its points.", None, share)


def _no_verdict(function: Any, place: str, role: Role, is_falsy: bool) -> Unmet:
    """Return the failure for a value that is neither True nor False. It may be the student's."""
    if is_falsy:
        return Unmet(_DOES_NOT_HOLD, _only_return(function))
    wanted = "True or False"
    if role == "rubric":
        wanted = "True, False or a share, since it has no `criterion`"
    doubt = f"{place} must return {wanted}, or else use `assert`."
    message = f"This check returned something other than {wanted}."
    return Unmet(message, _only_return(function), doubt=doubt)


@cache  # a property asks after each example
def _ends_in_a_verdict(function: Any, callers: tuple[Any, ...] = ()) -> bool:
    """Return whether None means failure, as after `return solution.f()` or `if ok: return True`."""
    definition = None if function in callers else _definition(function)
    if not definition or any(_constant(node) is None for node in _returns(definition)):
        return False
    last = definition.body[-1]
    if any(map(_is_assertion, ast.walk(last))):
        return False
    for node in _returns(last, is_outermost=False):
        if isinstance(given := _constant(node), int | float) and given < 1:
            continue  # as in `if wrong: return False`, where the other way is the right one
        helper = _helper_called(node.value, function, definition)
        if not helper or _ends_in_a_verdict(helper, (*callers, function)):
            return True
    return False


def _helper_called(value: ast.expr | None, function: Any, definition: _Definition) -> object:
    """Return the author's function that this value is a call of, or True if it can't be found."""
    value = value.value if isinstance(value, ast.Await) else value
    if not isinstance(value, ast.Call):
        return None
    first, *attributes = ast.unparse(value.func).split(".")
    if first in ("self", "super()") and len(attributes) == 1:
        return True
    own = {getattr(node, "arg", None) or getattr(node, "name", 0) for node in _within(definition)}
    if not attributes and first in own:
        return True  # a fixture, or a function inside this one
    found = {**function.__globals__, **inspect.getclosurevars(function).nonlocals}.get(first)
    for name in attributes:
        found = vars(found).get(name) if type(found) is ModuleType else None
    return inspect.unwrap(found) if type(found) is FunctionType else None


def _within(node: ast.AST) -> Iterator[ast.AST]:
    """Yield a function's parameters, and the functions that it defines."""
    return (each for each in ast.walk(node) if isinstance(each, ast.arg | _Definition))


@cache
def _definition(function: Any) -> _Definition | None:
    """Parse a function, if its source has a `return`. Few have, and parsing takes a while."""
    if type(function) is not FunctionType:
        return None
    code = function.__code__
    last = max(line or 0 for *_, line in code.co_lines())
    lines = linecache.getlines(code.co_filename)[code.co_firstlineno - 1 : last]
    if any("return" in line for line in lines):
        with suppress(OSError, SyntaxError):
            source = inspect.getsource(function)
            is_indented = source[0].isspace()  # `dedent` would fail on a long text at the margin
            statement = ast.parse(f"if 1:\n{source}" if is_indented else source).body[0]
            statement = statement.body[0] if isinstance(statement, ast.If) else statement
            return statement if isinstance(statement, _Definition) else None
    return None


def _returns(node: ast.AST, is_outermost: bool = True) -> Iterator[ast.Return]:
    """Yield the `return` statements in a node, but not those of a function inside it."""
    if isinstance(node, ast.Return):
        yield node
    elif is_outermost or not isinstance(node, _Definition):
        for child in ast.iter_child_nodes(node):
            yield from _returns(child, is_outermost=False)


def _only_return(function: Any) -> str | None:
    found = list(_returns(definition)) if (definition := _definition(function)) else []
    is_telling = len(found) == 1 and not isinstance(found[0].value, ast.Constant)
    return ast.unparse(found[0]) if is_telling else None


def _asserts(function: Any) -> bool:
    definition = _definition(function)
    return definition is not None and any(map(_is_assertion, ast.walk(definition)))


def _is_assertion(node: ast.AST) -> bool:
    name = ast.unparse(node.func).rpartition(".")[2] if isinstance(node, ast.Call) else ""
    return isinstance(node, ast.Assert | ast.Raise) or name.startswith(_ASSERTING)


def _constant(statement: ast.Return) -> object:
    """Return the constant that a `return` gives, or else its expression."""
    value = statement.value
    return value.value if isinstance(value, ast.Constant) else value
