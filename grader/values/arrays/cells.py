"""Looking into arrays, series and frames: what sort each is, and its cells as plain values."""

import datetime
from typing import Any

from grader.values import type_name, value_type
from grader.values.arrays import ARRAY, np, pd, sort_of_type
from grader.values.arrays.pandas_types import values_of

# YAML has no way to write these but as text.
_AS_TEXT = {"pandas.Interval", "pandas.Period", "datetime.date", "datetime.time"}
_MISSING = {"pandas.NAType", "pandas.NaTType", "numpy.MaskedConstant"}
_AS_THEY_ARE = {str, int, bool, type(None)}
OUT_OF_RANGE = "<out of range>"


def is_from_library(value: Any) -> bool:
    """Whether it is one of NumPy's or pandas' values that cross as copies."""
    registered = value_type(value)
    return bool(registered and registered.weight)


def sort_of(value: Any) -> str | None:
    """Return ARRAY, SERIES or FRAME, or None for any other value."""
    return sort_of_type(_name_of_type(value)) if is_from_library(value) else None


def flat(array: Any) -> Any:
    """Return an array, an index or one of pandas' arrays in one dimension, row by row."""
    if isinstance(array, np.ndarray):
        return array.reshape(-1)
    return array if isinstance(array, pd.api.extensions.ExtensionArray) else _of_index(array)


def _of_index(index: Any) -> Any:
    return index if index.nlevels > 1 else values_of(index)


def columns_of(table: Any) -> list[Any]:
    """Return the columns of a frame, or the only one of a series."""
    if table.ndim == 1:
        return [values_of(table)]
    return [values_of(column) for _, column in table.items()]


def levels_of(index: Any) -> list[Any]:
    """Return an index's labels, as one column for each level."""
    if index.nlevels == 1:
        return [values_of(index)]
    pairs = zip(index.levels, index.codes, strict=True)
    take = pd.api.extensions.take
    return [
        take(values_of(level), codes.astype(np.intp), allow_fill=True) for level, codes in pairs
    ]


def labels_of(index: Any) -> list[Any]:
    """Return an index's labels as plain values or, with several levels, as tuples of them."""
    levels = [cells_of(level) for level in levels_of(index)]
    return levels[0] if len(levels) == 1 else list(zip(*levels, strict=True))


def is_numbering(index: Any) -> bool:
    """Whether an index is only the rows' numbers, or what a filter or a sort left of them."""
    return index.names == [None] and (index.dtype.kind in "iu" or not len(index))


def cells_of(column: Any) -> list[Any]:
    """Return a column's cells as plain values, whatever the dtype. A missing value is None."""
    if getattr(column, "nlevels", 1) > 1:
        return labels_of(column)
    try:
        cells = _listed(column)
        return [cell if type(cell) in _AS_THEY_ARE else _plain(cell) for cell in cells]
    except (ValueError, OverflowError, NotImplementedError):  # a year that Python has no date in
        return [OUT_OF_RANGE] * len(column)


def all_cells(value: Any) -> list[Any]:
    """Return the cells of an array, a series or a frame, as a list for each column."""
    return list(map(cells_of, [flat(value)] if sort_of(value) == ARRAY else columns_of(value)))


def _listed(column: Any) -> list[Any]:
    dtype = getattr(column.dtype, "numpy_dtype", column.dtype)
    is_numpys = isinstance(column, np.ndarray)
    if dtype.kind == "f" and getattr(dtype, "itemsize", 8) < 8:
        # By way of its digits, or a float32's 0.1 would be 0.100000001.
        short = column if is_numpys else column.to_numpy(dtype, na_value=np.nan)
        column = short.astype(str).astype(float)
    elif is_numpys and dtype.kind in "mM":
        column = column.astype(f"{dtype.kind}8[us]")
    elif is_numpys and dtype.kind in "fc":
        column = column.astype(float if dtype.kind == "f" else complex)
    elif not is_numpys:
        column = np.asarray(column.astype(object))
    cells: list[Any] = column.tolist()
    return cells


def _plain(cell: Any) -> Any:
    if type(cell) is float:
        return cell if cell == cell else None
    name = _name_of_type(cell)
    if name in _MISSING:
        return None
    if name in _AS_TEXT:
        return str(cell)
    return plain_scalar(cell)


def plain_scalar(value: Any) -> Any:
    """Turn one of the libraries' moments or spans into Python's own. Any other value stays."""
    name = _name_of_type(value)
    if name == "pandas.Timestamp" and datetime.MINYEAR <= value.year <= datetime.MAXYEAR:
        return value.to_pydatetime(warn=False)
    if name == "pandas.Timedelta" and abs(value.days) < datetime.timedelta.max.days:
        return value.to_pytimedelta()
    if name in ("numpy.datetime64", "numpy.timedelta64"):
        return value.item()
    return value


def _name_of_type(value: Any) -> str:
    kind: Any = type(value)
    return type_name(kind)
