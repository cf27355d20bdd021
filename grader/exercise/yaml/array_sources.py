"""An array, a series or a frame that some code gave, as a case would write it."""

from datetime import datetime, timedelta
from typing import Any

from grader.errors import UsageError
from grader.exercise.yaml.arrays import read_tagged
from grader.values.arrays import ARRAY, FRAME
from grader.values.arrays.cells import (
    cells_of,
    columns_of,
    flat,
    is_from_library,
    is_numbering,
    labels_of,
    levels_of,
    sort_of,
)
from grader.values.arrays.numpy_types import objects
from grader.values.arrays.written import Miswritten

_MOST_CELLS = 500
_NOT_SHOWN_BY_CELLS = {"M": "datetime", "m": "timedelta"}  # by the kind of dtype


def as_written(value: Any) -> Any:
    """Return a value with a Written in place of each array, series or frame in it."""
    if type(value) in (list, tuple):
        return type(value)(map(as_written, value))
    if isinstance(value, dict):
        return {key: as_written(item) for key, item in value.items()}
    if not is_from_library(value):
        return value
    if not (sort := sort_of(value)):
        raise UsageError(f"No case can hold a {type(value).__name__}. Check it in a property.")
    if value.size > _MOST_CELLS:
        raise UsageError(
            f"The value has over {_MOST_CELLS} cells, which is too many to write out. Use a "
            "smaller input, or save a frame beside cases.yaml and give --expect '!frame NAME.csv'."
        )
    try:
        if sort == ARRAY:
            rows = objects(_cells(flat(value))).reshape(value.shape).tolist()
            return read_tagged("!array", _short_or_long(rows, dtype=_dtype(value)))
        if sort == FRAME:
            return read_tagged("!frame", _frame_source(value))
        return read_tagged("!series", _series_source(value))
    except Miswritten as error:
        raise UsageError(f"No case can hold the value: {error}. Use a property.") from None


def _cells(column: Any) -> list[Any]:
    cells = cells_of(column)
    return [str(cell) if isinstance(cell, datetime | timedelta) else cell for cell in cells]


def _dtype(column: Any) -> str | None:
    return _NOT_SHOWN_BY_CELLS.get(column.dtype.kind)


def _short_or_long(data: Any, **options: Any) -> Any:
    given = {key: option for key, option in options.items() if option}
    return {"data": data, **given} if given else data


def _series_source(series: Any) -> Any:
    cells, labels = _cells(columns_of(series)[0]), labels_of(series.index)
    if is_numbering(series.index):
        return _short_or_long(cells, dtype=_dtype(series))
    if all(type(label) in (str, int) for label in labels) and len(set(labels)) == len(labels):
        return _short_or_long(dict(zip(labels, cells, strict=True)), dtype=_dtype(series))
    index = [list(label) if type(label) is tuple else label for label in labels]
    return _short_or_long(cells, index=index, dtype=_dtype(series))


def _frame_source(frame: Any) -> Any:
    columns, index = dict(zip(labels_of(frame.columns), columns_of(frame), strict=True)), []
    if not is_numbering(frame.index):
        index = [name or f"index {level}" for level, name in enumerate(frame.index.names, 1)]
        columns = dict(zip(index, levels_of(frame.index), strict=True)) | columns
    return _short_or_long(
        {label: _cells(column) for label, column in columns.items()},
        index=index,
        dtypes={label: _dtype(column) for label, column in columns.items() if _dtype(column)},
    )
