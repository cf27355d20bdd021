"""How NumPy's values cross. Both sides import this module.

An array is rebuilt from its bytes. Only dtypes for which any bytes are harmless are read that way:
never one that holds a pointer. A lone number or text of NumPy's crosses as Python's, unless
there is a mirror.
"""

import math
import re
import sys
from itertools import accumulate, pairwise
from typing import Any, TypeVar

from grader.values import NoCopy, ValueType, wire
from grader.values.arrays import np

T = TypeVar("T")

# A unit of time such as `[0s]` would have NumPy divide by zero, and end the process.
_SIMPLE_DTYPE = re.compile(r"[<>|]([biufcSU][1-9]\d{0,6}|[mM]8(\[([1-9]\d{0,2})?[a-zA-Z]{1,2}\])?)")
_OBJECTS, _STRINGS = "|O", "T"
SCALAR = "numpy.generic"  # the tag of a lone number or text
_SCALAR_NAME = re.compile(
    r"bool_?|str_|bytes_|u?(int(8|16|32|64|c)|longlong)|float(16|32|64)|complex(64|128)"
)
_MAX_FIELDS = 1000
_MAX_DIMENSIONS = 32

# Weights, in bytes.
SMALL = 100  # of anything that takes microseconds to build
_CELL = 4  # of a cell that holds an object, besides its content

# What a cell of an array of objects holds.
_TEXT, _FLOAT, _INTEGER, _TRUTH, _NONE, _OTHER = range(6)
_CELL_TYPES = {str: _TEXT, float: _FLOAT, int: _INTEGER, bool: _TRUTH, type(None): _NONE}
_NUMBERS = {_FLOAT: "<f8", _INTEGER: "<i8", _TRUTH: "|b1"}


def need(part: Any, kind: type[T]) -> T:
    """Return a part that may be forged, once it is known to be of this type.

    A library would try to use whatever it was given.
    """
    if not issubclass(type(part), kind):
        raise TypeError(kind)
    checked: T = part
    return checked


def _describe(dtype: Any) -> Any:
    """Return a dtype's code or, for a record, the name and the code of each field."""
    if not dtype.names:
        return _code(dtype)
    fields = [(name, _code(dtype[name])) for name in dtype.names]
    if dtype.hasobject or len(fields) > _MAX_FIELDS or np.dtype(fields) != dtype:
        raise NoCopy("holds an array of records that are not plain")
    return fields


def _code(dtype: Any) -> str:
    if dtype.kind == _STRINGS and not hasattr(dtype, "na_object"):
        return _STRINGS
    if dtype.str != _OBJECTS and not _SIMPLE_DTYPE.fullmatch(dtype.str):
        raise NoCopy(f"holds an array of dtype {dtype}, which can't be copied")
    return str(dtype.str)


def _dtype(description: Any) -> Any:
    if type(description) is list:
        return np.dtype([(need(name, str), _simple_dtype(code)) for name, code in description])
    if need(description, str) in (_OBJECTS, _STRINGS):
        return np.dtype(description)
    return _simple_dtype(description)


def _simple_dtype(code: str) -> Any:
    if not _SIMPLE_DTYPE.fullmatch(code):
        raise ValueError(code)
    return np.dtype(code)


def _encode_array(array: Any) -> list[Any]:
    description = _describe(array.dtype)
    order = "F" if array.flags.fnc else "C"
    if array.dtype.hasobject:
        wire.refuse_heavy(_CELL * array.size)
        content = _encode_objects(array.ravel(order).astype(object, copy=False))
    else:
        wire.refuse_heavy(array.nbytes)
        content = [wire.to_bulk(array.tobytes(order))]
    return [description, array.shape, order, array.flags.writeable, *content]


def _decode_array(description: Any, shape: Any, order: str, writeable: bool, *content: Any) -> Any:
    dtype = _dtype(description)
    cells = _decode_objects(*content).astype(dtype) if dtype.hasobject else _read(dtype, *content)
    array = cells.reshape(shape, order=need(order, str)).copy("K")
    array.flags.writeable = need(writeable, bool)
    return array


def _weigh_array(description: Any, shape: Any, order: str, writeable: bool, *content: Any) -> int:
    lengths = [need(length, int) for length in need(shape, tuple)]
    if len(lengths) > _MAX_DIMENSIONS or not all(0 <= length < 1 << 63 for length in lengths):
        raise NoCopy(f"holds an array of over {_MAX_DIMENSIONS} dimensions")
    # An array with no cells may still have any number of rows to step through.
    cells = math.prod(length or 1 for length in lengths)
    bulk_bytes = sum(len(part) for part in content if type(part) is str) * 3 // 4
    weight = max(bulk_bytes, cells)
    if len(content) > 1:
        weight += _CELL * cells + 2 * SMALL * len(content[-1])
    fields = len(description) if type(description) is list else 1
    return weight + 2 * SMALL * fields


def _read(dtype: Any, text: str) -> Any:
    cells = np.frombuffer(bytearray(wire.from_bulk(text)), dtype)
    for field in [cells[name] for name in dtype.names] if dtype.names else [cells]:
        if field.dtype.kind == "b":
            field[...] = field.view("u1") != 0  # NumPy would go wrong on any other byte
        elif field.dtype.kind == "U":
            characters = np.frombuffer(field.tobytes(), f"{field.dtype.str[0]}u4")
            if characters.max(initial=0) > sys.maxunicode:
                raise ValueError("not text")
    return cells


def _encode_objects(cells: Any) -> list[Any]:
    """Take apart an array of objects.

    Texts and numbers go as bulk data, since a column has too many of them to flatten one by one.
    """
    sorts = np.array([_CELL_TYPES.get(type(cell), _OTHER) for cell in cells], "u1")
    integers = sorts == _INTEGER
    sorts[integers] = [_INTEGER if n.bit_length() < 64 else _OTHER for n in cells[integers]]
    texts = cells[sorts == _TEXT].tolist()
    lengths = np.array(list(map(len, texts)), "<u4")
    wire.refuse_heavy(int(lengths.sum()))
    blocks = [sorts.tobytes(), lengths.tobytes(), "".join(texts).encode("utf-8", "surrogatepass")]
    blocks += [cells[sorts == sort].astype(code).tobytes() for sort, code in _NUMBERS.items()]
    return [*map(wire.to_bulk, blocks), cells[sorts == _OTHER].tolist()]


def _decode_objects(sorts_text: str, lengths: str, joined: str, *rest: Any) -> Any:
    *numbers, others = rest
    sorts = _read(np.dtype("u1"), sorts_text)
    ends = [0, *accumulate(_read(np.dtype("<u4"), lengths).tolist())]
    text = wire.from_bulk(joined).decode("utf-8", "surrogatepass")
    groups = {_TEXT: [text[start:end] for start, end in pairwise(ends)], _OTHER: need(others, list)}
    for (sort, code), block in zip(_NUMBERS.items(), numbers, strict=True):
        groups[sort] = _read(np.dtype(code), block).tolist()
    cells = np.empty(len(sorts), object)
    for sort, group in groups.items():
        places = np.flatnonzero(sorts == sort)
        if len(places) != len(group):  # NumPy would repeat a single one
            raise ValueError("cells are missing")
        cells[places] = objects(group)
    return cells


def objects(cells: list[Any]) -> Any:
    """Return an array of exactly these objects. `np.array` would look inside each."""
    return np.fromiter(cells, object, len(cells))


def _encode_masked(array: Any) -> list[Any]:
    if type(array.data) is not np.ndarray:
        raise NoCopy(f"holds a masked {type(array.data).__name__}, which can't be copied")
    return [array.data, np.ma.getmaskarray(array), np.asarray(array.fill_value)]


def _decode_masked(*arrays: Any) -> Any:
    data, mask, fill_value = (need(array, np.ndarray) for array in arrays)
    if mask.shape != data.shape or fill_value.shape:
        raise ValueError("another shape")
    masked = np.ma.MaskedArray(data, mask.copy())
    if fill_value.tobytes() != np.asarray(masked.fill_value).tobytes():  # the default may not fit
        masked.fill_value = fill_value[()]
    return masked


def _decode_moment(array: Any) -> Any:
    if need(array, np.ndarray).shape or array.dtype.kind not in "mM":
        raise ValueError("not a moment")
    return array[()]


def flat_scalar(value: Any) -> wire.Flat:
    """Return the flat form in which one of NumPy's scalars keeps its type, or else None."""
    kind = type(value)
    if kind.__module__ == "numpy" and _SCALAR_NAME.fullmatch(kind.__name__):
        return [SCALAR, kind.__name__, wire.flatten(value.item())]
    return None


def _decode_scalar(name: str, value: Any) -> Any:
    is_text = name in ("str_", "bytes_")
    kinds = (str, bytes) if is_text else (bool, int, float, complex)
    if not (_SCALAR_NAME.fullmatch(name) and type(value) in kinds):
        raise ValueError(name)
    return getattr(np, name)(value)


def small(*_: Any) -> int:
    """Weigh a value whose parts are weighed by themselves."""
    return SMALL


_MOMENT = ValueType(lambda value: [np.asarray(value)], _decode_moment, weight=small)

NUMPY_TYPES = {
    "numpy.ndarray": ValueType(_encode_array, _decode_array, weight=_weigh_array, can_change=True),
    "numpy.MaskedArray": ValueType(
        _encode_masked, _decode_masked, weight=lambda *_: 10 * SMALL, can_change=True
    ),
    "numpy.MaskedConstant": ValueType(lambda _: [], lambda: np.ma.masked, weight=small),
    SCALAR: ValueType(flat_scalar, _decode_scalar),
    "numpy.datetime64": _MOMENT,
    "numpy.timedelta64": _MOMENT,
    "numpy.dtype": ValueType(
        lambda dtype: [_describe(dtype)], _dtype, weight=lambda code: SMALL * len(code)
    ),
}
