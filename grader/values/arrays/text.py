"""Arrays, series and frames on one line: as Python that makes them, or else by their size."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from grader.values.arrays import ARRAY, FRAME, np
from grader.values.arrays.cells import OUT_OF_RANGE, cells_of, columns_of, flat, labels_of, sort_of
from grader.values.show import Verbatim, text_within

_MOST_CELLS = 200
_USUAL_DTYPES = "int64", "float64", "bool", "complex128"

Show = Callable[[Any], str]


def scalar_text(value: Any) -> str:
    """Return the `repr` of one of the libraries' scalars or dtypes, if it has one."""
    try:
        return repr(value)
    except (ValueError, OverflowError, NotImplementedError):
        return OUT_OF_RANGE


def source_text(value: Any, room: int) -> str:
    """Write an array, a series or a frame as code. Only the first `room` characters will count."""
    show = partial(text_within, room=room - 1)
    name, sort = type(value).__name__, sort_of(value)
    if np.prod([length or 1 for length in value.shape], dtype=float) > _MOST_CELLS:
        return f"<{name} of shape {value.shape}>"
    if isinstance(value, np.ndarray):
        return _array_text(value, show)
    if sort == ARRAY:
        maker = "Index" if name.endswith("Index") else "array"
        return f"pd.{maker}({show(_as_code(cells_of(flat(value))))})"
    columns = [show(_as_code(cells_of(column))) for column in columns_of(value)]
    data = columns[0] if sort != FRAME else _dict_text(labels_of(value.columns), columns, show)
    labels = labels_of(value.index)
    is_default = all(type(label) is int and label == row for row, label in enumerate(labels))
    return f"pd.{name}({data}{'' if is_default else f', index={show(_as_code(labels))}'})"


def _dict_text(labels: list[Any], columns: list[str], show: Show) -> str:
    pairs = zip(map(show, _as_code(labels)), columns, strict=True)
    return "{" + ", ".join(f"{label}: {column}" for label, column in pairs) + "}"


def _array_text(array: Any, show: Show) -> str:
    cells = cells_of(flat(array))
    if array.dtype.kind in "fc":
        cells = [Verbatim("np.nan") if cell is None else cell for cell in cells]
    rows = np.fromiter(cells, object, len(cells)).reshape(array.shape).tolist()
    is_usual = array.dtype.name in _USUAL_DTYPES or array.dtype.kind in "SU"
    return f"np.array({show(rows)}{'' if is_usual else f', dtype={str(array.dtype)!r}'})"


def _as_code(cells: list[Any]) -> list[Any]:
    makers: dict[type, str] = {datetime: "pd.Timestamp", timedelta: "pd.Timedelta"}
    return [
        Verbatim(f"{makers[type(cell)]}('{cell}')") if type(cell) in makers else cell
        for cell in cells
    ]
