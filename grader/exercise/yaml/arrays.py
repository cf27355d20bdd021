"""What `!array`, `!series` and `!frame` mean in cases.yaml."""

import warnings
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from grader.exercise.yaml.csv_frames import read_frame
from grader.text import suggest
from grader.values.arrays import np, pd
from grader.values.arrays.cells import cells_of
from grader.values.arrays.numpy_types import objects
from grader.values.arrays.written import CATEGORY, FAMILIES, TEXT, Miswritten, Written
from grader.values.show import show

_IN_NUMPY = {"datetime": "datetime64", "timedelta": "timedelta64[s]"}
_WITH_MISSING = {"int": "Int64", "bool": "boolean"}
_NUMBERS = {int, float, complex}
_MAX_DIMENSIONS = 32


def read_tagged(tag: str, source: Any, folders: Sequence[Path] = ()) -> Written:
    """Build the value of an `!array`, a `!series` or a `!frame`, or raise Miswritten.

    `source` is what follows the tag. A CSV file is looked for in each of `folders`.
    """
    library = "numpy" if tag == "!array" else "pandas"
    if not find_spec(library):
        raise Miswritten(f"{tag} needs {library}. Install it beside grade: pip install {library}")
    if tag == "!frame":
        return _frame(source, folders)
    return _array(source) if tag == "!array" else _series(source)


def _long_form(source: dict[Any, Any], **types: Any) -> dict[str, Any]:
    """Check the keys beside `data` against the types that they may have, and return them all."""
    for key in source.keys() - {"data"}:
        if key not in types:
            raise Miswritten(f"unknown key `{key}`. {suggest(str(key), ['data', *types])}")
        if not isinstance(source[key], types[key]):
            raise Miswritten(f"`{key}` can't be {show(source[key], 60)}")
    return source


def _array(source: Any) -> Written:
    options = _long_form(source, dtype=str) if isinstance(source, dict) else {"data": source}
    if not isinstance(options.get("data"), list):
        raise Miswritten("!array takes a list, such as !array [1, 2], or {data: [1], dtype: int}")
    shape, cells = [], [options["data"]]
    while any(isinstance(cell, list) for cell in cells):
        if not all(isinstance(cell, list) and len(cell) == len(cells[0]) for cell in cells):
            raise Miswritten("the rows of this !array differ in length. Give each the same")
        shape.append(len(cells[0]))
        cells = [cell for row in cells for cell in row]
    if len(shape) > _MAX_DIMENSIONS:
        raise Miswritten(f"this !array has over {_MAX_DIMENSIONS} dimensions")
    dtype = options.get("dtype")
    array = _converted(cells, dtype, _as_numpy, "this !array") if dtype else _inferred(cells)
    return Written("!array", source, array.reshape(shape), dtypes={None: dtype} if dtype else {})


def _inferred(cells: list[Any]) -> Any:
    """Make an array as NumPy would, but with NaN for `null`, and no number turned into text."""
    kinds = set(map(type, cells))
    if kinds - {type(None)} <= _NUMBERS and kinds != {type(None)}:
        return np.array([np.nan if cell is None else cell for cell in cells])
    return np.array(cells) if kinds in ({str}, {bool}) else objects(cells)


def _as_numpy(cells: list[Any], dtype: str) -> Any:
    return np.array(cells, _IN_NUMPY.get(dtype, dtype))


def _series(source: Any) -> Written:
    is_long = isinstance(source, dict) and isinstance(source.get("data"), list | dict)
    options = _long_form(source, dtype=str, name=str, index=list) if is_long else {"data": source}
    cells, labels, dtype = options["data"], options.get("index"), options.get("dtype")
    if isinstance(cells, dict) and labels is None:
        cells, labels = list(cells.values()), list(cells)
    if not isinstance(cells, list):
        raise Miswritten("!series takes a list, or labels with their values: !series {north: 3}")
    if labels is not None and len(labels) != len(cells):
        raise Miswritten("this !series needs as many labels in its `index` as it has values")
    series = _converted(cells, dtype, _as_pandas, "this !series") if dtype else _column(cells)
    series.name = options.get("name")
    if labels is not None:
        series.index = _index(labels)
    return Written("!series", source, series, labels is not None, {None: dtype} if dtype else {})


def _index(labels: list[Any]) -> Any:
    if not any(isinstance(label, list | tuple) for label in labels):
        return pd.Index(labels)
    if not all(isinstance(each, list | tuple) and len(each) == len(labels[0]) for each in labels):
        raise Miswritten("each label of this `index` needs the same number of levels")
    return pd.MultiIndex.from_tuples(list(map(tuple, labels)))


def _frame(source: Any, folders: Sequence[Path]) -> Written:
    options = {"data": source}
    if isinstance(source, dict) and "data" in source and not _is_column(source["data"]):
        options = _long_form(source, index=str | list, dtypes=dict, any_column_order=bool)
    data, dtypes, index = options["data"], options.get("dtypes", {}), options.get("index", [])
    index = [index] if isinstance(index, str) else index
    if isinstance(data, str):
        texts = [label for label, dtype in dtypes.items() if dtype in (TEXT, "string")]
        frame = read_frame(data, folders, texts)
    else:
        data = _by_column(data)
        frame = pd.DataFrame({label: _column(cells) for label, cells in data.items()})
    for label in (label for label in (*dtypes, *index) if label not in list(frame.columns)):
        advice = suggest(str(label), list(map(str, frame.columns)))
        raise Miswritten(f"this !frame has no column `{label}`. {advice}")
    for label, dtype in dtypes.items():
        cells = cells_of(frame[label].to_numpy()) if isinstance(data, str) else data[label]
        frame[label] = _converted(cells, str(dtype), _as_pandas, f"the column `{label}`")
    return Written(
        "!frame",
        source,
        frame.set_index(index) if index else frame,
        has_index=bool(index),
        dtypes=dtypes,
        any_column_order=options.get("any_column_order", False),
    )


def _is_column(data: Any) -> bool:
    """Whether what is under `data` is the cells of a column that is called so."""
    return isinstance(data, list) and not (data and all(isinstance(row, dict) for row in data))


def _by_column(data: Any) -> dict[Any, list[Any]]:
    if isinstance(data, list) and all(isinstance(row, dict) for row in data):
        if any(row.keys() != data[0].keys() for row in data):
            raise Miswritten("the rows of this !frame differ in their keys. Write `null` for a gap")
        return {label: [row[label] for row in data] for label in (data[0] if data else [])}
    if not (isinstance(data, dict) and all(isinstance(cells, list) for cells in data.values())):
        raise Miswritten(
            "!frame takes a list for each column, such as !frame {shop: [north], total: [3]}, "
            "or the name of a CSV file. With `index` or `dtypes`, put either under `data`"
        )
    if len(set(map(len, data.values()))) > 1:
        lengths = ", ".join(f"{label} has {len(cells)}" for label, cells in data.items())
        raise Miswritten(f"the columns of this !frame differ in length: {lengths}")
    return data


def _column(cells: list[Any]) -> Any:
    return pd.Series(cells, dtype=None if cells else object)


def _as_pandas(cells: list[Any], dtype: str) -> Any:
    if dtype == "datetime":
        return pd.to_datetime(_column(cells), format="ISO8601")
    if dtype == "timedelta":
        return pd.to_timedelta(_column(cells))
    if dtype == TEXT:
        return _column([cell if cell is None else str(cell) for cell in cells])
    if dtype in _WITH_MISSING and None in cells:
        return pd.Series(cells, dtype=_WITH_MISSING[dtype])
    return _column(cells).astype(dtype)


def _converted(
    cells: list[Any], dtype: str, convert: Callable[[list[Any], str], Any], title: str
) -> Any:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", RuntimeWarning)  # such as an overflow
            column = convert(cells, dtype)
    except (TypeError, ValueError, OverflowError, SyntaxError, ImportError, Warning) as error:
        reason = str(error).partition("\n")[0].partition(". ")[0].rstrip(".")
        words = ", ".join([*FAMILIES, TEXT, CATEGORY])
        raise Miswritten(
            f"{title} can't have the dtype {dtype}: {reason}. Use {words} or a dtype's own name, "
            "and write dates as 2026-01-31"
        ) from None
    # Both libraries would cut 1.5 to 1, and take any text for True.
    if column.dtype.kind in "biu" and cells_of(np.asarray(column, object)) != cells:
        raise Miswritten(f"{title} holds a value that the dtype {dtype} can't. Change either")
    return column
