"""A few rows and columns of an array, a series or a frame, around the cell that differs."""

from datetime import datetime, time, timedelta
from typing import Any, NamedTuple

from grader.text import count, printable, shared_length
from grader.values.arrays import ARRAY, FRAME
from grader.values.arrays.cells import cells_of, columns_of, flat, is_numbering, labels_of, sort_of
from grader.values.show import Marked, show

_ROWS = 4
_ITEMS = 8  # of an array with one dimension
_COLUMNS = 12  # at most, if they are narrow
_WIDTH = 62
_CELL_WIDTH = 24
_GAP = "  "
_CUT = "…"
_START, _END = "\0", "\1"  # around what is marked. No cell's text holds them

INDEX, HEADER = -1, -1  # in place of a column's number, and of a row's


class CellPosition(NamedTuple):
    """The cell around which a table is shown. It is marked if it has both a row and a column."""

    row: int | None = None  # of an array: counted through all but its last dimension
    column: int | None = None
    other: Any = None  # the cell that this one is to be told from


def table(value: Any, spot: CellPosition | None = None, with_index: bool = False) -> Marked:
    """Draw the rows and columns around `spot`, and say how large the whole is.

    The rows are numbered, unless their labels mean something or are asked for.
    """
    spot = spot or CellPosition()
    if sort_of(value) != ARRAY:
        text = _labelled(value, spot, with_index or not is_numbering(value.index))
    elif len(value.shape) > 1 and value.size:
        text = _matrix(value, spot)
    else:
        text = _items(value, spot) if len(value.shape) == 1 else show(value)
    before, _, rest = text.partition(_START)
    marked, _, after = rest.partition(_END)
    return Marked(before, marked, after)


def _window(length: int, at: int | None, size: int) -> range:
    start = max(0, min((at or 0) - size // 2, length - size))
    return range(start, min(length, start + size))


def _items(array: Any, spot: CellPosition) -> str:
    places = _window(len(array), spot.column, _ITEMS)
    cells = cells_of(flat(array)[places.start : places.stop])
    texts = [_cell_text(cell, spot, 0, at) for at, cell in zip(places, cells, strict=True)]
    texts = [_CUT] * bool(places.start) + texts + [_CUT] * (places.stop < len(array))
    size = f" ({len(array):,} items)" if len(places) < len(array) else ""
    return f"array [{', '.join(texts)}]{size}"


def _matrix(array: Any, spot: CellPosition) -> str:
    matrix = array.reshape(-1, array.shape[-1])
    rows = _window(len(matrix), spot.row, _ROWS)
    margin = [", ".join(map(str, place_in(array.shape[:-1], row))) for row in rows]
    columns = {
        at: [str(at), *_cell_texts(matrix[rows.start : rows.stop, at], rows, at, spot)]
        for at in _window(matrix.shape[1], spot.column, _COLUMNS)
    }
    lines = _lines(["", *margin], columns, spot, matrix.shape[1])
    return "\n".join([*lines, f"an array of shape {array.shape}"])


def place_in(shape: tuple[int, ...], number: int) -> list[int]:
    """Return the indexes of an array's cell from its number, counted row by row."""
    place = []
    for length in reversed(shape):
        number, index = divmod(number, length)
        place.append(index)
    return place[::-1]


def _labelled(value: Any, spot: CellPosition, with_index: bool) -> str:
    is_frame = sort_of(value) == FRAME
    width = value.shape[1] if is_frame else 1
    rows, places = _window(len(value), spot.row, _ROWS), _window(width, spot.column, _COLUMNS)
    part = value.iloc[rows.start : rows.stop]
    part = part.iloc[:, places.start : places.stop] if is_frame else part
    labels = labels_of(part.columns) if is_frame else [""]
    columns = {
        at: [_cell_text(label, spot, HEADER, at), *_cell_texts(cells, rows, at, spot)]
        for at, label, cells in zip(places, labels, columns_of(part), strict=True)
    }
    margin = ["", *map(str, rows)]
    if with_index:
        named = [name for name in value.index.names[:2] if name is not None]
        names = ", ".join(_text(name, None, quoted=False) for name in named)
        pairs = zip(rows, labels_of(part.index), strict=True)
        margin = [names, *(_cell_text(label, spot, row, INDEX) for row, label in pairs)]
    lines = _lines(margin, columns, spot, width)
    size = rows_text(len(value))
    footer = f"{size}, {count(width, 'column')}" if is_frame else f"a series of {size}"
    return "\n".join([*(line for line in lines if line), footer])


def rows_text(number: int) -> str:
    return f"{number:,} row{'s' * (number != 1)}"


def _lines(
    margin: list[str], columns: dict[int, list[str]], spot: CellPosition, width: int
) -> list[str]:
    """Lay out the table. The columns farthest from the spot give way, until the rest fit."""
    kept, centre = list(columns), max(spot.column or 0, 0)
    widths = {at: max(map(_length, texts)) for at, texts in columns.items()}
    margin_width = max(map(_length, margin))
    while len(kept) > 1 and margin_width + sum(widths[at] + len(_GAP) for at in kept) > _WIDTH:
        kept.remove(max(reversed(kept), key=lambda at: abs(at - centre)))
    lines = []
    for line, label in enumerate(margin):
        texts = [" " * (widths[at] - _length(columns[at][line])) + columns[at][line] for at in kept]
        if kept:
            texts = [_CUT] * bool(kept[0]) + texts + [_CUT] * (kept[-1] < width - 1)
        lines.append(_GAP.join([label + " " * (margin_width - _length(label)), *texts]).rstrip())
    return lines


def _length(text: str) -> int:
    return len(text) - 2 * (_START in text)


def _cell_texts(column: Any, rows: range, at: int, spot: CellPosition) -> list[str]:
    cells = zip(rows, cells_of(column), strict=True)
    return [_cell_text(cell, spot, row, at) for row, cell in cells]


def _cell_text(cell: Any, spot: CellPosition, row: int, column: int) -> str:
    is_marked = (row, column) == spot[:2]
    is_label = row == HEADER or column == INDEX
    text = _text(cell, spot.other if is_marked else None, is_marked or not is_label)
    return f"{_START}{text}{_END}" if is_marked else text


def _text(cell: Any, other: Any, quoted: bool) -> str:
    """Write a cell, cut to fit, but never so that it looks like the `other` cell."""
    lead = ""
    if type(cell) is str:
        shared = shared_length(cell, other) if type(other) is str else 0
        if shared > _CELL_WIDTH - 8:
            lead, cell = _CUT, cell[shared - 8 :]
        text = repr(cell[:_CELL_WIDTH]) if quoted else cell[: _CELL_WIDTH + 1].replace("\n", " ")
    else:
        text = cell_text(cell)
    return lead + printable(text, _CELL_WIDTH + 2)


def cell_text(cell: Any) -> str:
    """Write a cell that came from `cells_of`, for a message."""
    if cell is None:
        return "<missing>"
    if type(cell) is datetime and cell.tzinfo is None and cell.time() == time():
        return str(cell.date())
    return str(cell) if type(cell) in (datetime, timedelta) else show(cell, 60)
