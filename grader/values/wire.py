"""How values cross the boundary: length-prefixed JSON, in which every array starts with a tag.

Reading runs no code that the sender chose, and is bounded in size, depth and time. Both sides
import this module, so it uses the standard library alone.
"""

import json
import struct
import sys
from collections import Counter, OrderedDict, deque
from collections.abc import Callable, Iterable
from functools import lru_cache
from importlib import import_module
from itertools import chain
from typing import Any

MAX_BYTES = 8 << 20
MAX_DEPTH = 200
HEADER = struct.Struct("!I")
# For the fork server. 0: a child, please. An id: its exit code. Minus an id: reap it.
COMMAND = struct.Struct("!i")
SCALARS = {str, bool, float, type(None)}  # these are their own flat form

Flat = Any  # a value as JSON can hold it


class WireError(Exception):
    """A value can't cross. The message completes "the value ..."."""


class Garbled(WireError):
    """No honest sender would have written this."""


class Ref(tuple[Any, ...]):
    """Stands in for an object that stays on its own side. The two sides agree on the fields."""


def pack(*parts: Flat) -> bytes:
    body = "".join(_to_json(parts, 0)).encode("utf-8", "surrogatepass")
    return HEADER.pack(len(body)) + body


def unpack(body: bytes | bytearray) -> list[Flat]:
    try:
        parts, _ = _from_json(body.decode("utf-8", "surrogatepass"), 0)
    except (ValueError, RecursionError, StopIteration) as error:
        raise Garbled from error
    if type(parts) is not list or not parts:
        raise Garbled
    return parts


def plain(value: Any) -> Any:
    """The built-in value inside a subclass's instance or a NumPy scalar, without its behaviour."""
    for base, strip in _BASES.items():
        if issubclass(type(value), base):
            return strip(value)
    if issubclass(type(value), getattr(sys.modules.get("numpy"), "generic", ())):
        return value.item()
    raise WireError(f"is of type {type(value).__name__}, which is not plain data")


def flatten(value: Any, export: Callable[[Any], Any] = plain, depth: int = 0) -> Flat:
    """`export` turns what is not plain data into a Ref, or into a value that is."""
    kind: Any = type(value)
    parts: Iterable[Any]
    if kind in SCALARS or (kind is int and value.bit_length() < 64):
        return value
    if depth > MAX_DEPTH:
        raise WireError(f"holds itself, or is nested more than {MAX_DEPTH} deep")
    if kind in _MAPPINGS:
        tag, parts = kind.__name__, chain.from_iterable(value.items())
    elif kind in _COLLECTIONS:
        tag, parts = kind.__name__, value
    elif (tag := _tag(kind)) in _RECORDS:
        parts = _RECORDS[tag][0](value)
    else:
        return flatten(export(value), export, depth + 1)
    items = [p if type(p) in SCALARS else flatten(p, export, depth + 1) for p in parts]
    if kind is set or kind is frozenset:
        items.sort(key=str)  # a set's own order changes from one run of the grader to the next
    return [tag, *items]


def revive(flat: Flat, resolve: Callable[..., Any] | None = None) -> Any:
    """`resolve` is given the fields of each Ref. Any flaw in `flat` is a WireError."""
    try:
        return _build(flat, resolve, 0)
    except WireError:
        raise
    except Exception as error:
        raise Garbled from error


def _build(node: Flat, resolve: Callable[..., Any] | None, depth: int) -> Any:
    if type(node) is not list:
        if type(node) is dict:
            raise Garbled
        return node
    if depth > MAX_DEPTH:
        raise WireError(f"is nested more than {MAX_DEPTH} deep")
    parts = [p if type(p) in SCALARS else _build(p, resolve, depth + 1) for p in node[1:]]
    if node[0] == "Ref" and resolve:
        return resolve(*parts)
    return _BUILDERS[node[0]](parts)


@lru_cache(maxsize=256)
def _tag(kind: type) -> str:
    if kind.__module__.startswith("pathlib"):
        return "pathlib.PurePath" if kind.__name__.startswith("Pure") else "pathlib.Path"
    return f"{kind.__module__.lstrip('_')}.{kind.__name__}"


def _spread(keys: list[Any]) -> list[Any]:
    """Keys chosen to share one hash would make building a set or a dict take hours."""
    if max(Counter(map(hash, keys)).values(), default=0) > 256:
        raise WireError("has too many keys with one hash")
    return keys


def _pairs(parts: list[Any]) -> dict[Any, Any]:
    keys = parts[::2]
    return dict(zip(_spread(keys) if len(keys) > 256 else keys, parts[1::2], strict=True))


def _bounded(value: Any, size: int) -> Any:
    """A few bytes can describe a value that no check could finish working with."""
    if size > 1_000_000:
        raise WireError("is too large")
    return value


def _make(tag: str, *args: Any, **kwargs: Any) -> Any:
    module, _, name = tag.partition(".")
    return getattr(import_module(module), name)(*args, **kwargs)


def _decimal(text: str) -> Any:
    value = _make("decimal.Decimal", str(text))
    return _bounded(value, 10 * (abs(value.adjusted()) + len(text)))


def _fraction(top: int, bottom: int) -> Any:
    _bounded(None, 10 * (top.bit_length() + bottom.bit_length()))
    return _make("fractions.Fraction", top, bottom)


def _path(text: str) -> Any:
    # A pure path compares and prints like a real one, but a check can't be led to open it.
    return _make("pathlib.PurePath", str(text))


def _record(tag: str, *names: str) -> tuple[Callable[[Any], Iterable[Any]], Callable[..., Any]]:
    return (
        lambda value: [getattr(value, name) for name in names],
        lambda *parts: _make(tag, **dict(zip(names, parts, strict=True))),
    )


_DAY = "year", "month", "day"
_CLOCK = "hour", "minute", "second", "microsecond", "tzinfo", "fold"

# For each type: how to take a value apart, and how to put it together. Types go by name, so that
# the child imports their modules only if it meets one.
_RECORDS: dict[str, tuple[Callable[[Any], Iterable[Any]], Callable[..., Any]]] = {
    "builtins.int": (lambda v: [hex(v)], lambda text: int(text, 16)),
    "builtins.complex": (lambda v: [v.real, v.imag], complex),
    "builtins.bytes": (lambda v: [v.decode("latin-1")], lambda text: text.encode("latin-1")),
    "builtins.bytearray": (lambda v: [v.decode("latin-1")], lambda t: bytearray(t, "latin-1")),
    "builtins.slice": (lambda v: [v.start, v.stop, v.step], slice),
    "builtins.range": (
        lambda v: [v.start, v.stop, v.step],
        lambda *parts: _bounded(range(*parts), len(range(*parts))),
    ),
    "decimal.Decimal": (lambda v: [str(v)], _decimal),
    "fractions.Fraction": (lambda v: [v.numerator, v.denominator], _fraction),
    "datetime.date": _record("datetime.date", *_DAY),
    "datetime.time": _record("datetime.time", *_CLOCK),
    "datetime.datetime": _record("datetime.datetime", *_DAY, *_CLOCK),
    "datetime.timedelta": _record("datetime.timedelta", "days", "seconds", "microseconds"),
    "datetime.timezone": (lambda v: [v.utcoffset(None)], lambda o: _make("datetime.timezone", o)),
    "zoneinfo.ZoneInfo": _record("zoneinfo.ZoneInfo", "key"),
    "pathlib.PurePath": (lambda v: [str(v)], _path),
    "pathlib.Path": (lambda v: [Ref(("path", str(v)))], lambda path: path),
}
_MAPPINGS = {dict, Counter, OrderedDict}
_COLLECTIONS = {list, tuple, set, frozenset, deque, Ref}
_BUILDERS: dict[str, Callable[[list[Any]], Any]] = {
    "list": lambda parts: parts,
    "tuple": tuple,
    "deque": deque,
    "set": lambda parts: set(_spread(parts)),
    "frozenset": lambda parts: frozenset(_spread(parts)),
    "dict": _pairs,
    "Counter": lambda parts: Counter(_pairs(parts)),
    "OrderedDict": lambda parts: OrderedDict(_pairs(parts)),
    **{tag: lambda parts, make=make: make(*parts) for tag, (_, make) in _RECORDS.items()},
}
_BASES: dict[type, Callable[[Any], Any]] = {
    int: int.__int__,
    float: float.__float__,
    str: str.__str__,
    complex: complex,
    bytes: bytes,
    **{base: base for base in (tuple, list, dict, set, frozenset)},
}
# json's own C functions. Its Python wrappers would double the cost of a small message.
_to_json = json.encoder.c_make_encoder(  # type: ignore[attr-defined]
    None, None, json.encoder.encode_basestring, None, ":", ",", False, False, True
)
_from_json = json.JSONDecoder().scan_once  # type: ignore[attr-defined]
