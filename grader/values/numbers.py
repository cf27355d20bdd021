"""When two numbers count as the same.

A tiny expected float is either meant, like the energy 3.313e-19, or is *residue*: what rounding
left of a zero, like the 6.123233995736766e-17 that a reference gives for the cosine of 90 degrees.
Only residue counts as zero.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any

from grader.values import CONTAINERS, parts_of, value_type

NUMBERS = int, float, complex, Decimal, Fraction
DEFAULT_TOLERANCE = 1e-9  # relative or absolute, and only where one of the two is a float
_SMALL = 1e-6  # below this, an absolute 1e-9 would leave fewer than three digits to get right
_SMALL_TOLERANCE = 1e-6  # relative
_USUAL_RESIDUE = 1e-18, 1e-13  # of work on numbers of everyday size
_INEXACT = float, complex


class Margins:
    """How far floats may be off in one expected value, where no tolerance is given.

    `whole` returns that value. It is looked at only if a tiny number in it is not met exactly.
    """

    def __init__(self, whole: Callable[[], Any]) -> None:
        self._whole = whole

    def allow(self, expected: complex, actual: complex) -> bool:
        """Whether a number is near enough to one that is part of the value."""
        gap, size = abs(expected - actual), abs(expected)
        if not (math.isfinite(gap) and gap <= widest_margin(expected)):
            return False
        if size >= _SMALL or gap <= _SMALL_TOLERANCE * size:
            return True
        return self.is_zero(expected.real) and self.is_zero(expected.imag) and gap <= self._at_zero

    @cached_property
    def _floats(self) -> list[float]:
        return [abs(each) for each in floats_in(self._whole()) if each]

    @cached_property
    def _is_noisy(self) -> bool:
        """Whether it has residue beside larger numbers, as a matrix times its inverse has."""
        return any(each >= _SMALL for each in self._floats) and any(map(_is_residue, self._floats))

    def is_zero(self, number: float) -> bool:
        """Whether a float of the value is zero, or counts as zero."""
        return not number or (_may_be_zero(number) and (self._is_noisy or _is_residue(number)))

    @cached_property
    def _at_zero(self) -> float:
        """The margin at zero. Beside 3.313e-19, a number of that size is no rounding error."""
        meant = [each for each in self._floats if each < _SMALL and not self.is_zero(each)]
        return min([DEFAULT_TOLERANCE, *(each / 1000 for each in meant)])


def close(expected: Any, actual: Any, tolerance: float | None, margins: Margins) -> bool:
    """Whether two numbers are equal, within an absolute tolerance if there is one.

    With none, floats may differ by the `margins`. NaN equals NaN.
    """
    try:
        if type(expected) is not type(actual):
            expected, actual = _without_decimal(expected), _without_decimal(actual)
        if expected == actual or (expected != expected and actual != actual):
            return True
        inexact = isinstance(expected, _INEXACT) or isinstance(actual, _INEXACT)
        if tolerance is None:
            # Whole numbers are exact: 10**12 + 1 is within 1e-9 of 10**12, and is still wrong.
            return inexact and margins.allow(complex(expected), complex(actual))
        # As floats, two long numbers that are far apart could round to the same.
        kind: Any = complex if inexact else Fraction
        gap = abs(kind(expected) - kind(actual))
        # With slack, or 0.4 would not be within 0.1 of 0.3.
        return bool(gap <= tolerance * (1 + 1e-9))
    except (ArithmeticError, ValueError):
        return False


def widest_margin(expected: complex) -> float:
    """Return the most by which a float may differ from this number, in any value."""
    size = math.hypot(expected.real, expected.imag)
    is_meant = size < _SMALL and not all(map(_may_be_zero, (expected.real, expected.imag)))
    return _SMALL_TOLERANCE * size if is_meant else DEFAULT_TOLERANCE * max(size, 1)


def floats_in(value: Any) -> Iterator[float]:
    """Yield the floats at any depth of a value, and both parts of each complex number."""
    waiting = [value]
    while waiting:
        part = waiting.pop()
        if isinstance(part, CONTAINERS):
            waiting += parts_of(part)
        elif isinstance(part, _INEXACT):
            yield from (part.real, part.imag) if isinstance(part, complex) else (part,)
        elif (registered := value_type(part)) and registered.cells:
            waiting += registered.cells(part)


def holds_all(value: Any, tiny: list[float]) -> bool:
    """Whether each of these tiny numbers is somewhere in a value, to the digits that count."""
    given = [*sorted(each for each in floats_in(value) if abs(each) < _SMALL), math.inf]
    ranges = ((each, abs(each) * _SMALL_TOLERANCE) for each in tiny)
    return all(given[bisect_left(given, each - off)] <= each + off for each, off in ranges)


def doubtful_residue(expected: Any, inputs: Any) -> list[float]:
    """Return the floats of a case's value that count as zero though they may be meant.

    Nothing in 0.5**50 tells it from what a subtraction leaves. A larger float beside it does, and
    so does an input with a fraction to round. Residue of any shape is told by its company: several
    zeros among short decimals, as in a matrix times its inverse.
    """
    floats, margins = list(floats_in(expected)), Margins(lambda: expected)
    zeros = list(filter(margins.is_zero, floats))
    if not any(zeros):
        return []
    larger = [each for each in floats if _SMALL <= abs(each) < math.inf]
    are_short = all(math.isclose(each, round(each, 4), rel_tol=1e-11) for each in larger)
    if larger and are_short and (len(zeros) > 1 or any(each != round(each, 4) for each in larger)):
        return []
    rounds = larger or any(not each.is_integer() for each in floats_in(inputs))
    return [each for each in zeros if not (_is_of_pi(each) or (rounds and _is_round(each)))]


def _may_be_zero(number: float) -> bool:
    """Whether it is zero, or tiny and with more digits than anyone types."""
    if not 0 < abs(number) < DEFAULT_TOLERANCE:
        return number == 0
    return not math.isclose(number, float(f"{number:.12g}"), rel_tol=5e-16)


def _is_residue(number: float) -> bool:
    """Whether a float that isn't zero looks like residue, even with nothing beside it."""
    is_usual = _USUAL_RESIDUE[0] <= abs(number) <= _USUAL_RESIDUE[1]
    return _may_be_zero(number) and (is_usual or _is_round(number) or _is_of_pi(number))


def _is_round(number: float) -> bool:
    """Whether it is a power of two times a simple fraction, as what a subtraction leaves is."""
    mantissa = math.frexp(number)[0]
    return math.isclose(mantissa, Fraction(mantissa).limit_denominator(4096), rel_tol=1e-15)


def _is_of_pi(number: float) -> bool:
    """Whether it is a simple multiple of the error in `math.pi`, as `sin(3 * pi)` is."""
    return _is_round(number / math.sin(math.pi))


def _without_decimal(number: Any) -> Any:
    """Turn a Decimal into another type of number, to compare it with one.

    Python would turn the other number into a Decimal, which takes hours for a huge one.
    """
    if not isinstance(number, Decimal):
        return number
    return Fraction(number) if number.is_finite() else float(number)
