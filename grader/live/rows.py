"""Reading the user's own data: CSV or JSONL, with the columns of the exercise's sample."""

import csv
import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from grader.errors import UsageError

MAX_MB = 4
MAX_ROWS = 2000

Row = dict[str, Any]


def read_rows(path: Path, sample: Row, labels: dict[str, list[str]]) -> list[Row]:
    """`labels` gives the values that some columns may hold. Further columns are ignored."""
    read = {".csv": _csv, ".tsv": _csv, ".jsonl": _jsonl, ".ndjson": _jsonl}.get(
        path.suffix.lower()
    )
    if read is None:
        raise UsageError(f"{path} is neither .csv nor .jsonl. Save it as one of them.")
    if path.stat().st_size > MAX_MB << 20:
        raise UsageError(f"{path} is over {MAX_MB} MB. Take a sample of it.")
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeError:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    rows: list[Row] = []
    try:
        for line, found in read(text, list(sample)):
            if len(rows) == MAX_ROWS:
                raise _Flaw(line, f"there are over {MAX_ROWS} rows. Take a sample.")
            rows.append(
                {n: _cell(line, n, found, like, labels.get(n)) for n, like in sample.items()}
            )
    except _Flaw as flaw:
        raise UsageError(f"{path}, line {flaw.args[0]}: {flaw.args[1]}") from None
    if not rows:
        raise UsageError(f"{path} has no rows. Each needs {', '.join(sample)}.")
    return rows


class _Flaw(Exception):
    """A line's number, and what is wrong with it."""


def _title(name: str) -> str:
    return "_".join(name.casefold().replace("-", " ").split())


def _csv(text: str, columns: list[str]) -> Iterator[tuple[int, Row]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_MB << 20))
    start, delimiter, header = _header(text, columns)
    if twice := [name for name in columns if header.count(_title(name)) > 1]:
        raise _Flaw(start, f"two columns are called `{twice[0]}`. Rename one.")
    lines = io.StringIO(text).readlines()[start:]
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = start + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[len(header) :]):
                raise _Flaw(line, f"there are too many cells. Quote text that holds {delimiter!r}.")
            if any(cell.strip() for cell in cells):
                yield line, dict(zip(header, cells, strict=False))
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise _Flaw(line, f"{error}. Close each quote, and double any inside a cell.") from None


def _header(text: str, columns: list[str]) -> tuple[int, str, list[str]]:
    """Spreadsheets follow the locale's delimiter, and people put a title above the table."""
    for number, line in enumerate(text.split("\n", 10)[:10], 1):
        for delimiter in ",;\t":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            header = [_title(cell) for cell in cells]
            if all(_title(name) in header for name in columns):
                return number, delimiter, header
    raise _Flaw(1, f"the header needs these columns: {', '.join(columns)}.")


def _jsonl(text: str, columns: list[str]) -> Iterator[tuple[int, Row]]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            found = _json(line)
            if not isinstance(found, dict):
                raise _Flaw(number, f"expected one JSON object a line, with {', '.join(columns)}.")
            yield number, {_title(name): value for name, value in found.items()}


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _cell(line: int, name: str, row: Row, like: Any, labels: list[str] | None) -> Any:
    value = row.get(_title(name))
    if value is None:
        raise _Flaw(line, f"`{name}` is missing. Add it.")
    if isinstance(like, str) and type(value) in (str, int, float):
        value = str(value).strip()
    elif isinstance(value, str):  # a CSV cell holds anything else as JSON
        value = _json(value) if value.strip() else type(like)()
    if type(value) is not type(like):
        raise _Flaw(line, f"write `{name}` like this: {json.dumps(like, default=str):.80}")
    if labels is None:
        return value
    # A student's code would take "A" or "tie" for a disagreement, and nobody would notice.
    for label in labels:
        if label.casefold() == str(value).casefold():
            return label
    raise _Flaw(line, f"`{name}` is {value!r:.40}. Use one of: {', '.join(labels)}.")
