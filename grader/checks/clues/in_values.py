"""Clues from the expected value beside the actual one."""

import math
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from itertools import islice
from typing import Any, NamedTuple

from grader.text import count
from grader.values import value_type
from grader.values.compare import difference
from grader.values.show import show

_MOST_PARTS = 200  # that are looked at
_DEEPEST = 8
_MOST_DECIMALS = 6
_SHOWN = 40


class Mismatch(NamedTuple):
    """Two parts that stand in the same place, and differ."""

    expected: Any
    actual: Any


Rule = Callable[[Any, Any], str | None]


def clue_in_values(
    expected: Any, actual: Any, tolerance: float | None, any_order: bool
) -> str | None:
    """Return a clue to why two values differ, if one rule accounts for every difference."""
    if any_order and isinstance(expected, list | tuple):
        return None  # their items can't be paired by position
    if difference(expected, actual, tolerance) is None:
        return None  # as in a doctest, where equal values may be written differently
    if _is_reordered(expected, actual, tolerance):
        return "These are the right items, in another order."
    mismatches = list(islice(_mismatches(expected, actual, tolerance, _DEEPEST), _MOST_PARTS))
    for rule in _RULES:
        clues = [rule(*mismatch) for mismatch in mismatches]
        if clues and all(clues):
            return clues[0]
    return None


def _mismatches(
    expected: Any, actual: Any, tolerance: float | None, depth: int
) -> Iterator[Mismatch]:
    if difference(expected, actual, tolerance) is None:
        return
    keys = _shared_keys(expected, actual) if depth else []
    if not keys or _is_reordered(expected, actual, tolerance):
        yield Mismatch(expected, actual)
        return
    for key in keys:
        yield from _mismatches(expected[key], actual[key], tolerance, depth - 1)


def _shared_keys(expected: Any, actual: Any) -> list[Any]:
    """Return the keys or indexes of two small containers, if they have the same shape."""
    if not (isinstance(expected, dict | list | tuple) and type(actual) is type(expected)):
        return []
    if not len(expected) == len(actual) <= _MOST_PARTS:
        return []
    if isinstance(expected, dict):
        return list(expected) if set(expected) == set(actual) else []
    return list(range(len(expected)))


def _is_reordered(expected: Any, actual: Any, tolerance: float | None) -> bool:
    is_short_sequence = isinstance(expected, list | tuple) and len(expected) <= _MOST_PARTS
    return is_short_sequence and difference(expected, actual, tolerance, any_order=True) is None


def _other_order(expected: Any, actual: Any) -> str | None:
    if not _is_reordered(expected, actual, None):
        return None
    return f"{show(actual, _SHOWN)} has the right items, in another order."


def _misspelt_key(expected: Any, actual: Any) -> str | None:
    if not (isinstance(expected, dict) and isinstance(actual, dict)):
        return None
    missing = [key for key in expected if key not in actual and isinstance(key, str)]
    extra = [key for key in actual if key not in expected and isinstance(key, str)]
    meant = {key[:_SHOWN].lower(): key for key in missing[:_MOST_PARTS]}
    for key in extra[:10]:
        if close := get_close_matches(key[:_SHOWN].lower(), meant, n=1, cutoff=0.75):
            return f"You have the key {show(key, 60)} where {show(meant[close[0]], 60)} is meant."
    return None


def _text_for_number(expected: Any, actual: Any) -> str | None:
    if _is_number(expected) and isinstance(actual, str) and _spells(actual, expected):
        return f"{show(actual, _SHOWN)} is text, as its quotes show. Return the number itself."
    if _is_number(actual) and isinstance(expected, str) and _spells(expected, actual):
        return f"{show(actual, _SHOWN)} is a number, but text is expected: see the quotes."
    return None


def _spells(text: str, number: float) -> bool:
    try:
        spelt = float(text.removesuffix("%"))
    except ValueError:
        return False
    return _is_about(spelt, number) or (text.endswith("%") and _is_about(spelt / 100, number))


def _from_value_type(expected: Any, actual: Any) -> str | None:
    registered = value_type(actual)
    return registered.clue(expected, actual) if registered and registered.clue else None


def _percentage(expected: Any, actual: Any) -> str | None:
    if not (_is_number(expected) and _is_number(actual)):
        return None
    if 0 < abs(expected) <= 1 and _is_about(actual / 100, expected):
        return f"{actual:g} is {expected:g} as a percentage. Return the share itself."
    if 0 < abs(actual) <= 1 and _is_about(expected / 100, actual):
        return f"{actual:g} is a share, but a percentage is expected: {expected:g}."
    return None


def _rounding(expected: Any, actual: Any) -> str | None:
    if not (_is_number(expected) and _is_number(actual) and expected and actual):
        return None
    wanted, given = _decimals(expected), _decimals(actual)
    if type(actual) is int and wanted and actual in (round(expected), math.trunc(expected)):
        return f"{actual} is {expected} as a whole number. The decimals are needed too."
    # One shared decimal is often chance, so it takes more.
    if 0 < given < wanted and wanted > 2 and round(expected, given) == actual:
        return f"{actual} is {expected} rounded to {count(given, 'decimal')}, which is too few."
    is_telling = wanted > 1 or (wanted == 1 and given > _MOST_DECIMALS)
    if is_telling and wanted < given and round(actual, wanted) == expected:
        return f"Rounded to {count(wanted, 'decimal')}, your {actual} would be the expected value."
    return None


def _decimals(number: float) -> int:
    exact = (places for places in range(_MOST_DECIMALS + 1) if round(number, places) == number)
    return next(exact, _MOST_DECIMALS + 1)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e15


def _is_about(first: float, second: float) -> bool:
    """Return whether two numbers are equal, allowing for one of them having been rounded."""
    return math.isclose(first, second, rel_tol=0.015)


_RULES: list[Rule] = [
    _misspelt_key,
    _from_value_type,
    _other_order,
    _text_for_number,
    _percentage,
    _rounding,
]
