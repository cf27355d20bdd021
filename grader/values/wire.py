"""How values cross the boundary: length-prefixed JSON, in which every array starts with a tag.

Reading runs no code that the sender chose, and is bounded in size, depth and time. Both sides
import this module, so it uses the standard library alone.
"""

import binascii
import gc
import json
import re
import struct
import sys
from collections import Counter, OrderedDict, deque
from collections.abc import Callable, Collection, Iterable
from functools import cmp_to_key
from itertools import chain
from typing import Any

from grader.values import LIBRARIES, VALUE_TYPES, type_called, type_name
from grader.values import NoCopy as NoCopy
from grader.values import TooHeavy as TooHeavy
from grader.values import WireError as WireError

MAX_BYTES = 8 << 20  # of a message, besides its bulk data
MAX_WEIGHT = 48 << 20  # of all the parts of one value that have a `ValueType.weight`
# With the bulk data of a result and of a changed argument, which grows by a third as text.
MAX_MESSAGE = MAX_BYTES + 2 * MAX_WEIGHT * 4 // 3
MAX_DEPTH = 200
HEADER = struct.Struct("!I")
SCALARS = {str, bool, float, type(None)}  # these are their own flat form
SHARED = "@"  # the tag of a part that the mirror keeps, which crosses as its number
_JSON_SCALARS = {*SCALARS, int}
MANY = 8  # parts, from which it pays to look at all their types at once
_MAX_SAME_HASH = 256
_LARGE = 1000  # items
_TAG_SIZE = 3  # a tag and its brackets take the room of this many more items
_SHALLOW = 6  # levels, within which a set is sorted by its members' text
_NO_COPIES = -1  # in place of the weight so far
_BULK_MARK = "base64:"
# Whatever is forged, a match ends at a quote, and so lies within one of JSON's strings.
_BULK_IN_JSON = re.compile(rb'"%s[^"]{200,}' % _BULK_MARK.encode())

Flat = Any  # a value as JSON can hold it
# Is asked first about each part, and returns its flat form or None.
Share = Callable[[Any], Flat]
# By id and depth: the part, which keeps its id from being used again; its flat form; its sizes.
_LargeParts = dict[tuple[int, int], tuple[Any, Flat, int, int]]


class Garbled(WireError):
    """A message that no honest sender would have written."""


class Ref(tuple[Any, ...]):
    """Stands in for an object that stays on its own side. The two sides agree on the fields."""


def pack(*parts: Flat) -> bytes:
    """Write one message, with its length in front."""
    body = "".join(_to_json(parts, 0)).encode("utf-8", "surrogatepass")
    return HEADER.pack(len(body)) + body


def unpack(body: bytes | bytearray) -> list[Flat]:
    """Return the parts of a message whose length has been taken off."""
    collects = gc.isenabled()
    gc.disable()  # among many small lists, collecting would take longer than reading
    try:
        parts, _ = _from_json(body.decode("utf-8", "surrogatepass"), 0)
    except (ValueError, RecursionError, StopIteration) as error:
        raise Garbled from error
    finally:
        if collects:
            gc.enable()
    if type(parts) is not list or not parts:
        raise Garbled
    return parts


def to_bulk(data: bytes) -> str:
    """Write bytes, such as an array's, as bulk data.

    That is cheap to read, so a message may hold far more of it than of anything else.
    """
    return _BULK_MARK + binascii.b2a_base64(data, newline=False).decode()


def from_bulk(text: str) -> bytes:
    return binascii.a2b_base64(text[len(_BULK_MARK) :])


def bulk_size(message: bytes | bytearray) -> int:
    """Count the bytes of a message that are bulk data."""
    return sum(found.end() - found.start() for found in _BULK_IN_JSON.finditer(message))


def is_unsupported(error: WireError) -> bool:
    """Whether a value can't cross only because of its type, which says nothing against it."""
    return type(error) is NoCopy


def refuse_heavy(weight: int) -> None:
    """Raise TooHeavy if a value of this weight is too heavy to cross as a copy."""
    if weight > MAX_WEIGHT:
        raise TooHeavy(f"holds over {MAX_WEIGHT >> 20} MB of arrays and data frames")


def size_without_bulk(message: bytes | bytearray) -> int:
    """Return the size that counts towards MAX_BYTES. A message within that is not searched."""
    return len(message) - (bulk_size(message) if len(message) > MAX_BYTES else 0)


def libraries_in(flat: Flat) -> set[str]:
    """Return the installed packages, such as NumPy, that it takes to revive a flat value."""
    found, waiting = set(), [flat]
    while waiting:
        if type(node := waiting.pop()) is list:
            found.add(node[0].partition(".")[0])
            waiting += [part for part in node if type(part) is list]
    return found.intersection(LIBRARIES)


def plain(value: Any) -> Any:
    """Return the built-in value inside a subclass's instance or a NumPy scalar.

    It has none of the subclass's behaviour. For any other object, raise a WireError.
    """
    for base, strip in _BASES.items():
        if issubclass(type(value), base):
            return strip(value)
    numpy: Any = sys.modules.get("numpy")
    if numpy and issubclass(type(value), numpy.generic):
        return value.item()
    raise WireError(f"is of type {type(value).__name__}, which is not plain data")


def flatten(
    value: Any,
    export: Callable[[Any], Any] = plain,
    handles: bool = False,
    share: Share | None = None,
    size: list[int] | None = None,
) -> Flat:
    """Turn a value into its flat form, which JSON can hold.

    `export` turns what is not plain data into a Ref, or into a value that is. With `handles`, if
    one of the parts that have a weight can't be copied, all of those are exported. Values that are
    flattened with one `size`, from `new_size`, are weighed together.
    """
    kind = type(value)
    if kind in SCALARS or (kind is int and value.bit_length() < 64):
        return value
    try:
        return _flatten(value, export, 0, size or [0, 0], {}, share)
    except (NoCopy, MemoryError):
        if not handles:
            raise
    return _flatten(value, export, 0, [0, _NO_COPIES], {}, share)


def are_flat(parts: Collection[Any]) -> bool:
    """Whether each of these is its own flat form. It looks at them far faster than a loop would."""
    kinds = set(map(type, parts))
    if kinds == {int}:
        return bool(min(parts).bit_length() < 64 and max(parts).bit_length() < 64)
    return kinds <= SCALARS


def _flatten(
    value: Any,
    export: Callable[[Any], Any],
    depth: int,
    size: list[int],
    large: _LargeParts,
    share: Share | None,
) -> Flat:
    """Flatten one part of a value, and add its item count and its weight to `size`.

    `size` is a list because a class would slow every call. A large part that is met again is
    counted, not flattened. So `x = [x, x]`, forty times over, is refused at once.
    """
    kind: Any = type(value)
    parts: Iterable[Any]
    if depth > MAX_DEPTH:
        raise WireError(f"holds itself, or is nested more than {MAX_DEPTH} deep")
    if share and (shared := share(value)) is not None:
        return shared
    if large and (id(value), depth) in large:
        _, flat, count, weight = large[id(value), depth]
        size[0] += count
        _add_weight(size, weight)
        if size[0] > MAX_BYTES:
            raise WireError(f"is larger than {MAX_BYTES >> 20} MB")
        return flat
    before, weight_before = size
    if kind in _MAPPINGS:
        tag, parts = kind.__name__, chain.from_iterable(value.items())
    elif kind is deque:
        tag, parts = "deque", (value.maxlen, *value)
    elif kind in _COLLECTIONS:
        tag, parts = kind.__name__, value
    elif (known := VALUE_TYPES.get(tag := type_name(kind))) and not known.weight:
        parts = known.encode(value)
    elif known and known.weight and size[1] != _NO_COPIES:
        parts, share = known.encode(value), None  # an array's parts are its own
        _add_weight(size, known.weight(*parts))
    else:
        tag, parts = "", [export(value)]
    flat = [tag]
    if kind in _COLLECTIONS and len(value) > MANY and are_flat(value):
        flat, parts = [tag, *value], ()
    for part in parts:
        if type(part) in SCALARS or (type(part) is int and part.bit_length() < 64):
            flat.append(part)
        else:
            flat.append(_flatten(part, export, depth + 1, size, large, share))
    if not tag:
        return flat[1]
    if kind is set or kind is frozenset:
        # A set's own order changes from one run of the grader to the next.
        flat[1:] = sorted(flat[1:], key=str if depth < _SHALLOW else cmp_to_key(_order))
    size[0] = after = size[0] + len(flat) + _TAG_SIZE
    if after - before > _LARGE:
        large[id(value), depth] = value, flat, after - before, size[1] - weight_before
    return flat


def _add_weight(size: list[int], weight: int) -> None:
    size[1] += weight
    refuse_heavy(size[1])


def _order(first: Flat, second: Flat) -> int:
    """Compare two flat values for sorting, reading only as far as their first difference.

    Sorting by `str` would read all of them again at each level.
    """
    if type(first) is list and type(second) is list:
        return next(filter(None, map(_order, first, second)), len(first) - len(second))
    ours, theirs = ("" if type(each) is list else repr(each) for each in (first, second))
    return (ours > theirs) - (ours < theirs)


def revive(
    flat: Flat, resolve: Callable[..., Any] | None = None, size: list[int] | None = None
) -> Any:
    """Rebuild a value from its flat form. Any flaw in `flat` is a WireError.

    `resolve` is given the fields of each Ref, and returns what takes its place. Values that are
    revived with one `size`, from `new_size`, are weighed together.
    """
    try:
        return _build(flat, resolve, 0, size or [0, 0])
    except (WireError, MemoryError):
        raise
    except Exception as error:
        raise Garbled from error


def as_call(flats: list[Flat], keywords: Collection[str]) -> tuple[Flat, Flat]:
    """Return flat values as a tuple of arguments and a dict. The last ones have the keywords."""
    if not keywords:
        return ["tuple", *flats], ["dict"]
    split = len(flats) - len(keywords)
    pairs = zip(keywords, flats[split:], strict=True)
    return ["tuple", *flats[:split]], ["dict", *chain.from_iterable(pairs)]


def new_size(values: int) -> list[int]:
    """Return a count that has room for this many of the heaviest values."""
    return [0, (1 - values) * MAX_WEIGHT]


def are_alike(first: Flat, second: Flat) -> bool:
    """Whether two flat forms are of equal values, as `[1]` and `[1.0]` are. No code is asked."""
    if pack(first) == pack(second):
        return True
    try:
        ours, theirs = (revive(flat, lambda *fields: fields) for flat in (first, second))
        return not libraries_in(first) and bool(ours == theirs)
    except Exception:  # an array gives no plain answer, and a signalling NaN raises
        return False


def copy(value: Any) -> Any:
    """Return plain data as the other side would get it."""
    return revive(flatten(value))


def _build(node: Flat, resolve: Callable[..., Any] | None, depth: int, size: list[int]) -> Any:
    if type(node) is not list:
        if type(node) is dict:
            raise Garbled
        return node
    if depth > MAX_DEPTH:
        raise WireError(f"is nested more than {MAX_DEPTH} deep")
    tag = node[0]
    if tag == SHARED and resolve:
        return resolve(*node)
    parts = node[1:]
    if not _JSON_SCALARS.issuperset(map(type, parts)):
        depth += 1
        parts = [p if type(p) in _JSON_SCALARS else _build(p, resolve, depth, size) for p in parts]
    if tag in _BUILDERS:
        return _BUILDERS[tag](parts)
    if tag == "Ref" and resolve:
        return resolve(*parts)
    known = type_called(tag)
    if known.weight:
        _add_weight(size, known.weight(*parts))
    return known.decode(*parts)


def spread(keys: list[Any]) -> list[Any]:
    """Return the keys, unless many share one hash: building a set of those would take hours."""
    if len(keys) > _MAX_SAME_HASH and max(Counter(map(hash, keys)).values()) > _MAX_SAME_HASH:
        raise WireError("has too many keys with one hash")
    return keys


def _pairs(parts: list[Any]) -> dict[Any, Any]:
    return dict(zip(spread(parts[::2]), parts[1::2], strict=True))


_MAPPINGS = {dict, Counter, OrderedDict}
_COLLECTIONS = {list, tuple, set, frozenset, Ref}
_BUILDERS: dict[str, Callable[[list[Any]], Any]] = {
    "list": lambda parts: parts,
    "tuple": tuple,
    "deque": lambda parts: deque(parts[1:], parts[0]),
    "set": lambda parts: set(spread(parts)),
    "frozenset": lambda parts: frozenset(spread(parts)),
    "dict": _pairs,
    "Counter": lambda parts: Counter(_pairs(parts)),
    "OrderedDict": lambda parts: OrderedDict(_pairs(parts)),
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
