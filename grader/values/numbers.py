"""When two numbers count as the same."""

import cmath
from decimal import Decimal
from fractions import Fraction
from typing import Any

NUMBERS = int, float, complex, Decimal, Fraction
DEFAULT_TOLERANCE = 1e-9  # relative or absolute, and only where one of the two is a float
_INEXACT = float, complex


def close(expected: Any, actual: Any, tolerance: float | None) -> bool:
    """Whether two numbers are equal, within an absolute tolerance if there is one.

    With none, floats may differ by `DEFAULT_TOLERANCE`. NaN equals NaN.
    """
    try:
        if type(expected) is not type(actual):
            expected, actual = _without_decimal(expected), _without_decimal(actual)
        if expected == actual or (expected != expected and actual != actual):
            return True
        inexact = isinstance(expected, _INEXACT) or isinstance(actual, _INEXACT)
        if tolerance is None:
            # Whole numbers are exact: 10**12 + 1 is within 1e-9 of 10**12, and is still wrong.
            return inexact and cmath.isclose(
                expected, actual, rel_tol=DEFAULT_TOLERANCE, abs_tol=DEFAULT_TOLERANCE
            )
        # As floats, two long numbers that are far apart could round to the same.
        kind: Any = complex if inexact else Fraction
        gap = abs(kind(expected) - kind(actual))
        # With slack, or 0.4 would not be within 0.1 of 0.3.
        return bool(gap <= tolerance * (1 + 1e-9))
    except (ArithmeticError, ValueError):
        return False


def _without_decimal(number: Any) -> Any:
    """Turn a Decimal into another type of number, to compare it with one.

    Python would turn the other number into a Decimal, which takes hours for a huge one.
    """
    if not isinstance(number, Decimal):
        return number
    return Fraction(number) if number.is_finite() else float(number)
