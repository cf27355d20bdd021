"""Clues from a result that is no value at all: None, an exception or a function."""

import ast
from contextlib import suppress
from typing import Any

from grader.sandbox.faults import UNANSWERED
from grader.sandbox.objects import references as refs
from grader.values import wire
from grader.values.compare import difference

_FUNCTIONS = "function", "method", "builtin_function_or_method"
_LAZY = "generator", "map", "filter", "zip", "reversed", "list_reverseiterator"
_LONGEST_LINE = 2000
_SHOWN = 40


def printed_not_returned(expected: Any, printed: str) -> str | None:
    """Return a clue if a call that gave None printed the expected value last."""
    line = printed.rstrip().rpartition("\n")[2]
    if line and len(line) <= _LONGEST_LINE and _ends_with(line, expected):
        shown = line if len(line) <= _SHOWN else f"…{line[-_SHOWN:]}"
        return f"You print `{shown}` last, and return nothing. If that is your answer, `return` it."
    return None


def _ends_with(line: str, expected: Any) -> bool:
    if isinstance(expected, str):
        return bool(expected) and f" {line}".endswith(f" {expected}")
    starts = [0, *(at + 1 for at, letter in enumerate(line[:60]) if letter == " ")]
    for start in starts:
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            if difference(expected, ast.literal_eval(line[start:])) is None:
                return True
    return False


def clue_in_objects(result: wire.Flat) -> str | None:
    """Return a clue about an object in a result that was refused or found wrong."""
    found: list[refs.Reference] = []

    def note(kind: str, *fields: Any) -> None:
        found.append(refs.read_reference(kind, fields))

    with suppress(wire.WireError, wire.Garbled, TypeError):
        is_whole = wire.revive(result, note) is None
        return next(filter(None, (_about(each, is_whole) for each in found)), None)
    return None


def _about(reference: refs.Reference, is_whole: bool) -> str | None:
    match reference:
        case refs.Dots():
            return f"The result holds `...`, so it is {UNANSWERED}."
        case refs.StudentError(info=info) if is_whole:
            return _raise_it(refs.ClassInfo(*info).name)
        case refs.StudentClass(info) if is_whole and _is_exception(info):
            return _raise_it(refs.ClassInfo(*info).name)
        case refs.StudentObject(info=info) if refs.ClassInfo(*info).name in _FUNCTIONS:
            return "The result holds a function itself. To call it, add brackets: `f()`."
        case refs.StudentObject(info=info) if refs.ClassInfo(*info).name in _LAZY:
            return "The result holds items that are not worked out yet. `list(…)` collects them."
    return None


def _raise_it(name: str) -> str:
    return f"Your function returns the exception. Raise it, don't return it: `raise {name}(…)`."


def _is_exception(info: Any) -> bool:
    described = refs.ClassInfo(*info)
    return described.name == "BaseException" or any(map(_is_exception, described.bases))
