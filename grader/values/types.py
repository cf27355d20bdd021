"""The registry of types that cross by value, besides JSON's scalars and the built-in containers.

Types go by name, so that a child imports a type's module only if it meets one. Both sides import
this module, so it uses the standard library alone.
"""

from functools import lru_cache
from importlib import import_module
from operator import index
from typing import Any

from grader.values.arrays.libraries import LIBRARIES
from grader.values.arrays.numpy_types import NUMPY_TYPES
from grader.values.arrays.pandas_types import PANDAS_TYPES
from grader.values.value_type import ValueType as ValueType
from grader.values.value_type import WireError

_MAX_SIZE = 1_000_000


@lru_cache(maxsize=256)
def type_name(kind: type) -> str:
    """The name under which a type is registered."""
    if kind.__module__.startswith("pathlib"):
        return "pathlib.PurePath" if kind.__name__.startswith("Pure") else "pathlib.Path"
    if (library := kind.__module__.partition(".")[0]) in LIBRARIES:
        # Their classes move between modules, and NumPy has one for each dtype.
        is_dtype = library == "numpy" and any(base.__name__ == "dtype" for base in kind.__mro__)
        return "numpy.dtype" if is_dtype else f"{library}.{kind.__name__}"
    return f"{kind.__module__.lstrip('_')}.{kind.__name__}"


def value_type(value: Any) -> ValueType | None:
    kind: Any = type(value)
    return VALUE_TYPES.get(type_name(kind))


def is_from_library(value: Any) -> bool:
    """Whether it is one of NumPy's or pandas' values that cross as copies."""
    registered = value_type(value)
    return bool(registered and registered.weight)


def _refuse_huge(size: int) -> None:
    """A few bytes can describe a value that no check could finish working with."""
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
    """For a type whose constructor takes its attributes by keyword."""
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
    **NUMPY_TYPES,
    **PANDAS_TYPES,
    # An array or a frame of cases.yaml. It arrives as what it stands for.
    "grader.values.arrays.written.Written": ValueType(
        lambda written: [
            written.value,
            written.has_index,
            written.dtypes,
            written.any_column_order,
        ],
        lambda value, *_: value,
    ),
}
