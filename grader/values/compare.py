"""Comparing plain values, and finding the first difference."""

import cmath
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from os.path import commonprefix
from typing import Any

from grader.report.model import Marked
from grader.storage import digest

_NUMBERS = int, float, complex, Decimal, Fraction
_CONTEXT = 160


@dataclass(frozen=True)
class Difference:
    path: tuple[Any, ...]  # keys and indexes
    problem: str

    def __str__(self) -> str:
        where = "".join(f"[{show(step, 40)}]" for step in self.path[:8])
        return (
            f"At {where}: {self.problem}."
            if where
            else f"{self.problem[0].upper()}{self.problem[1:]}."
        )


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
    order = None if all(isinstance(x, int | float) for x in (*expected, *actual)) else fingerprint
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


def show(value: Any, limit: int = 2000) -> str:
    text = _repr(value)
    return text if len(text) <= limit else text[:limit] + "…"


def _repr(value: Any) -> str:
    try:
        return repr(value)
    except ValueError:
        return "<a number with too many digits to show>"


class _Hole:
    def __repr__(self) -> str:
        return "\0"


def mark(expected: Any, actual: Any, path: tuple[Any, ...]) -> tuple[Marked, Marked]:
    """Both values as text, cut around the difference and never through it."""
    (ours, our_part), (theirs, their_part) = _cut_out(expected, path), _cut_out(actual, path)
    texts = _repr(our_part), _repr(their_part)
    same = len(commonprefix(texts)) if isinstance(our_part, str | bytes | list | tuple) else 0

    def marked(whole: Any, part: str) -> Marked:
        before, _, after = _repr(whole).partition("\0")
        before, part = before + part[:same], part[same:]
        if len(before) > _CONTEXT:
            before = "…" + before[-_CONTEXT // 2 :]
        if len(part) > _CONTEXT:
            return Marked(before, part[:_CONTEXT], "…")
        return Marked(before, part, after if len(after) <= _CONTEXT else after[:_CONTEXT] + "…")

    return marked(ours, texts[0]), marked(theirs, texts[1])


def _cut_out(value: Any, path: tuple[Any, ...]) -> tuple[Any, Any]:
    if not path:
        return _Hole(), value
    copy: Any = dict(value) if isinstance(value, dict) else list(value)
    copy[path[0]], part = _cut_out(value[path[0]], path[1:])
    return tuple(copy) if isinstance(value, tuple) else copy, part


def fingerprint(value: Any) -> str:
    """A hash that is the same for values that compare as equal, near enough."""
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
    return hex(value) if isinstance(value, int) else _repr(value)
