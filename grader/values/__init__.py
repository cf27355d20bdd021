"""Values that cross the boundary as copies: how they cross, compare, hash and are shown.

| File | Job |
|---|---|
| this one | the containers, and a `ValueType` for each other type that JSON lacks |
| `wire.py` | writes values into messages, and reads them back |
| `compare.py` | finds the first difference, with `numbers.py` and `texts.py` |
| `pairing.py`, `sketch.py` | match items whose order is free |
| `hashes.py` | hashes values, for signatures and keys |
| `show.py` | writes values as text |
| `structures.py`, `building.py` | objects of provided classes, and a case's `!build` |
| `arrays/` | NumPy's and pandas' types, which are registered when the first of them turns up |

`compare.py` walks two values without recursion. Where order is free, `sketch.py` places the items
on a line and `pairing.py` matches neighbours. That is quadratic only where many expected items lie
within the tolerance of each other in several dimensions.

Students' copies store signatures made with `value_hash`, whose cost doubles with each level of
dicts or sets. So it is used up to about 22 levels, where it takes 0.7 s and 185 MB. Beyond that,
and for every right answer, the linear `content_hash` is used.

A child imports this module and `wire.py`, so they use the standard library alone. Types are
registered by name, so that a child imports a module such as `decimal` only if it meets its type.
"""

from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum
from functools import cache, lru_cache
from importlib import import_module
from itertools import chain
from operator import index
from typing import Any, NamedTuple

SEQUENCES = list, tuple, deque
SETS = set, frozenset
CONTAINERS = *SEQUENCES, *SETS, dict, slice

PROVIDED = "provided"  # the module whose classes both sides have
LIBRARIES = "numpy", "pandas"  # the installed packages that have types which cross as copies

# A type whose name starts in one of these ways is named and registered by that module.
_DEFERRED_PREFIXES = tuple(f"{package}." for package in (*LIBRARIES, "grader.values.arrays"))
_DEFERRED_MODULE = "grader.values.arrays.registry"
_MAX_SIZE = 1_000_000
_NO_PARTS = {str, int, float, bool, type(None)}
_NOT_STRUCTURES = *CONTAINERS, Enum, BaseException, str, int, float


class WireError(Exception):
    """A value can't cross. The message completes "the value ..."."""


class NoCopy(WireError):
    """A value with a `weight` can't cross as a copy. A handle to it still could."""


@dataclass(frozen=True)
class Built:
    """A case's `!build`, which stands for a value until a checker makes it."""

    source: str

    def __repr__(self) -> str:
        return self.source


class TooHeavy(NoCopy):
    """It is only a value's size that keeps it from being copied."""


class ValueType(NamedTuple):
    """How the values of one type cross, differ, hash and are shown.

    Only `encode` and `decode` are required. Without the other hooks, a value is compared by `==`,
    and is shown and hashed by its `repr`.
    """

    # Take a value apart into values that can cross.
    encode: Callable[[Any], Iterable[Any]]
    # Rebuild it from those parts, or from whatever a student forged in their place.
    decode: Callable[..., Any]
    # Say, from the same parts and before `decode`, how many bytes the value counts as. That stands
    # for the work of building it as well as for its memory.
    weight: Callable[..., int] | None = None
    # Whether a call can change the value in place, so that it must be mirrored.
    can_change: bool = False

    # Compare an expected value of this type with an actual one of any type. It is also given the
    # tolerance and `any_order`, and returns a `compare.Difference` or None.
    difference: Callable[[Any, Any, float | None, bool], Any] | None = None
    # Return the value of Python's own that this one is compared as.
    compared_as: Callable[[Any], Any] | None = None
    # Return its cells as plain values, in nested lists.
    cells: Callable[[Any], list[Any]] | None = None
    # Given the expected value and a wrong one of this type, return advice for the student or None.
    clue: Callable[[Any, Any], str | None] | None = None

    # Return plain data of a bounded size, which `value_hash` hashes in the value's place.
    summary: Callable[[Any], Any] | None = None
    # Return a hash of all that the value holds, for `content_hash`.
    content_hash: Callable[[Any], str] | None = None

    # Write the value on one line. The second argument is how many characters will be used.
    show: Callable[[Any, int], str] | None = None
    # Draw the value on several lines, as a `show.Marked`, for where it stands alone in a report.
    table: Callable[[Any], Any] | None = None


def value_type(value: Any) -> ValueType | None:
    """Return what is registered for a value's type. A subclass does not count as its base."""
    kind: Any = type(value)
    return VALUE_TYPES.get(type_name(kind))


@lru_cache(maxsize=256)
def type_name(kind: type) -> str:
    """Return the name under which a type is registered, which is also its tag on the wire.

    If it is one of the deferred types, they are all in `VALUE_TYPES` afterwards.
    """
    if kind.__module__.startswith("pathlib"):
        return "pathlib.PurePath" if kind.__name__.startswith("Pure") else "pathlib.Path"
    if f"{kind.__module__}.".startswith(_DEFERRED_PREFIXES):
        return str(load_deferred_types().name_of(kind))
    return f"{kind.__module__.lstrip('_')}.{kind.__name__}"


def type_called(name: str) -> ValueType:
    """Return what is registered under a name, or raise KeyError."""
    if name not in VALUE_TYPES and name.startswith(_DEFERRED_PREFIXES):
        load_deferred_types()
    return VALUE_TYPES[name]


@cache
def load_deferred_types() -> Any:
    """Register the types that are left out until they are needed, and return their module.

    A child calls this before it is confined, since it can't import grade's modules afterwards.
    """
    module = import_module(_DEFERRED_MODULE)
    VALUE_TYPES.update(module.TYPES)
    return module


def holds_built(value: Any) -> bool:
    """Whether a value from a case has a `!build` in it."""
    if type(value) in (list, tuple, dict):
        parts = value.values() if type(value) is dict else value
        return not _NO_PARTS.issuperset(map(type, parts)) and any(map(holds_built, parts))
    return type(value) is Built


def is_structure(value: Any) -> bool:
    """Whether it is an object of a provided class that is shown and compared by its attributes."""
    return type(value).__module__ == PROVIDED and not isinstance(value, _NOT_STRUCTURES)


def parts_of(container: Any) -> Iterable[Any]:
    """Return what a container holds, in its own order. Each dict key is followed by its value."""
    if isinstance(container, dict):
        return chain.from_iterable(container.items())
    if isinstance(container, slice):
        return container.start, container.stop, container.step
    items: Iterable[Any] = container
    return items


def _refuse_huge(size: int) -> None:
    """Refuse a huge value. A few bytes can describe one that no check could finish with."""
    if size > _MAX_SIZE:
        raise WireError("is too large")


def _make(name: str, *args: Any, **kwargs: Any) -> Any:
    module, _, kind = name.partition(".")
    return getattr(import_module(module), kind)(*args, **kwargs)


def _range(start: int, stop: int, step: int) -> range:
    span = index(stop) - index(start)
    if index(step) < 0:
        span = -span
    if span > _MAX_SIZE * abs(step):  # dividing huge numbers would take quadratic time
        raise WireError("is too large")
    return range(start, stop, step)


def _decimal(text: str) -> Any:
    value = _make("decimal.Decimal", str(text))
    _refuse_huge(10 * (abs(value.adjusted()) + len(text)))
    return value


def _fraction(top: int, bottom: int) -> Any:
    _refuse_huge(10 * (top.bit_length() + bottom.bit_length()))
    return _make("fractions.Fraction", top, bottom)


def _by_attributes(name: str, *attributes: str) -> ValueType:
    """Describe a type whose constructor takes its attributes by keyword."""
    return ValueType(
        encode=lambda value: [getattr(value, attribute) for attribute in attributes],
        decode=lambda *parts: _make(name, **dict(zip(attributes, parts, strict=True))),
    )


def _latin(value: bytes) -> list[str]:
    return [value.decode("latin-1")]


def _bounds(value: range | slice) -> list[Any]:
    return [value.start, value.stop, value.step]


_DAY = "year", "month", "day"
_CLOCK = "hour", "minute", "second", "microsecond", "tzinfo", "fold"

VALUE_TYPES: dict[str, ValueType] = {
    "builtins.int": ValueType(lambda value: [hex(value)], lambda text: int(text, 16)),
    "builtins.complex": ValueType(lambda value: [value.real, value.imag], complex),
    "builtins.bytes": ValueType(_latin, lambda text: text.encode("latin-1")),
    "builtins.bytearray": ValueType(_latin, lambda text: bytearray(text, "latin-1")),
    "builtins.slice": ValueType(_bounds, slice),
    "builtins.range": ValueType(_bounds, _range),
    "grader.values.Built": ValueType(lambda value: [value.source], lambda text: Built(str(text))),
    "decimal.Decimal": ValueType(lambda value: [str(value)], _decimal),
    "fractions.Fraction": ValueType(lambda value: value.as_integer_ratio(), _fraction),
    "datetime.date": _by_attributes("datetime.date", *_DAY),
    "datetime.time": _by_attributes("datetime.time", *_CLOCK),
    "datetime.datetime": _by_attributes("datetime.datetime", *_DAY, *_CLOCK),
    "datetime.timedelta": _by_attributes("datetime.timedelta", "days", "seconds", "microseconds"),
    "datetime.timezone": ValueType(
        lambda value: [value.utcoffset(None)], lambda offset: _make("datetime.timezone", offset)
    ),
    "zoneinfo.ZoneInfo": _by_attributes("zoneinfo.ZoneInfo", "key"),
    "pathlib.PurePath": ValueType(
        lambda value: [str(value)], lambda text: _make("pathlib.PurePath", str(text))
    ),
}
