"""Comparing plain values, and finding the first difference."""

import cmath
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from os.path import commonprefix
from typing import Any

from grader.storage import digest
from grader.values.show import show, whole_text
from grader.values.types import value_type

_NUMBERS = int, float, complex, Decimal, Fraction


@dataclass(frozen=True)
class Difference:
    path: tuple[Any, ...]  # keys and indexes
    problem: str

    def __str__(self) -> str:
        where = "".join(f"[{show(step, 40)}]" for step in self.path[:8])
        if where:
            return f"At {where}: {self.problem}."
        return f"{self.problem[0].upper()}{self.problem[1:]}."


def difference(
    expected: Any, actual: Any, tolerance: float | None = None, any_order: bool = False
) -> Difference | None:
    """`any_order` frees the order of the outermost list or tuple."""
    if any_order and isinstance(expected, list | tuple) and type(actual) is type(expected):
        return _unordered(expected, actual, tolerance)
    return next(_differences(expected, actual, tolerance, ()), None)


def _differences(
    expected: Any, actual: Any, tolerance: float | None, path: tuple[Any, ...]
) -> Iterator[Difference]:
    if isinstance(expected, _NUMBERS) and isinstance(actual, _NUMBERS):
        if not _close(expected, actual, tolerance):
            yield Difference(path, _instead(expected, actual))
    elif _family(expected) is not _family(actual):
        yield Difference(path, f"expected {_typed(expected)}, but got {_typed(actual)}")
    elif isinstance(expected, dict):
        for key in (*expected, *actual):
            if key not in actual or key not in expected:
                state = "missing" if key in expected else "not expected"
                yield Difference(path, f"the key {show(key, 60)} is {state}")
        for key in (key for key in expected if key in actual):
            yield from _differences(expected[key], actual[key], tolerance, (*path, key))
    elif isinstance(expected, list | tuple):
        for index, pair in enumerate(zip(expected, actual, strict=False)):
            yield from _differences(*pair, tolerance, (*path, index))
        if len(expected) != len(actual):
            yield Difference(path, f"expected a length of {len(expected)}, but got {len(actual)}")
    elif (registered := value_type(expected)) and registered.difference:
        if problem := registered.difference(expected, actual, tolerance):
            yield Difference(path, problem)
    elif expected == actual:
        return
    elif isinstance(expected, set | frozenset):
        if found := _unordered(sorted(expected, key=show), sorted(actual, key=show), tolerance):
            yield Difference(path, found.problem)
    elif isinstance(expected, str) and len(expected + actual) > 40:
        at = len(commonprefix([expected, actual]))
        ours, theirs = (ascii(s[at]) if len(s) > at else "the end" for s in (expected, actual))
        yield Difference(
            path, f"the text differs at position {at}: expected {ours}, but got {theirs}"
        )
    else:
        yield Difference(path, _instead(expected, actual))


def _close(expected: Any, actual: Any, tolerance: float | None) -> bool:
    try:
        if expected == actual or (expected != expected and actual != actual):
            return True
        if tolerance is not None:
            # With slack, or 0.4 would not be within 0.1 of 0.3.
            exact = isinstance(expected, int) and isinstance(actual, int)
            gap = abs(expected - actual if exact else complex(expected) - complex(actual))
            return bool(gap <= tolerance * (1 + 1e-9))
        # Whole numbers are exact: 10**12 + 1 is within 1e-9 of 10**12, and is still wrong.
        inexact = isinstance(expected, float | complex) or isinstance(actual, float | complex)
        return inexact and cmath.isclose(expected, actual, rel_tol=1e-9, abs_tol=1e-9)
    except (ArithmeticError, ValueError):
        return False


def _unordered(expected: Any, actual: Any, tolerance: float | None) -> Difference | None:
    if len(expected) != len(actual):
        return Difference((), f"expected a length of {len(expected)}, but got {len(actual)}")
    # Sorted first, so that near-equal numbers pair off in order and most searches end at once.
    order = None if all(isinstance(x, int | float) for x in (*expected, *actual)) else value_hash
    left = sorted(actual, key=order, reverse=True)
    for item in sorted(expected, key=order):
        places = reversed(range(len(left)))
        index = next((i for i in places if not difference(item, left[i], tolerance)), None)
        if index is None:
            return Difference((), f"the item {show(item, 60)} is missing")
        del left[index]
    return None


def _family(value: Any) -> Any:
    families = dict, set | frozenset, bytes | bytearray
    return next((i for i, family in enumerate(families) if isinstance(value, family)), type(value))


def _instead(expected: Any, actual: Any) -> str:
    return f"expected {show(expected, 60)}, but got {show(actual, 60)}"


def _typed(value: Any) -> str:
    return "None" if value is None else f"{show(value, 40)} ({type(value).__name__})"


def value_hash(value: Any) -> str:
    """A hash that is the same for values that compare as equal, near enough.

    Students' copies store what is made from it, so it must not change.
    """
    return digest(_canonical(value))


def _canonical(value: Any) -> Any:
    if isinstance(value, dict):
        return "dict", sorted(ascii(_canonical(item)) for item in value.items())
    if isinstance(value, set | frozenset):
        return "set", sorted(ascii(_canonical(item)) for item in value)
    if isinstance(value, list | tuple):
        return type(value).__name__, [_canonical(item) for item in value]
    if isinstance(value, float):
        value = float(f"{value:.9g}") if not value.is_integer() else value
        return hex(int(value)) if value.is_integer() else value
    return hex(value) if isinstance(value, int) else whole_text(value)
