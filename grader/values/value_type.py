"""What the registry knows of a type that crosses by value. Both sides import this module."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple


class WireError(Exception):
    """A value can't cross. The message completes "the value ..."."""


class NoCopy(WireError):
    """An array or a frame can't cross by value. A handle to it still could."""


class ValueType(NamedTuple):
    """`decode` is given what `encode` gave, or else whatever a student forged in its place."""

    encode: Callable[[Any], Iterable[Any]]
    decode: Callable[..., Any]
    # Given the expected value, the actual one and the tolerance. By default, `==` decides.
    difference: Callable[[Any, Any, float | None], str | None] | None = None
    show: Callable[[Any], str] | None = None  # by default, `repr`
    # For NumPy's and pandas' types. Given the same parts as `decode`, and before it: how many
    # bytes the value counts as. That stands for the work of building it as well as for its memory.
    weight: Callable[..., int] | None = None
    can_change: bool = False  # in place, so that a call's changes are written back
