"""Reading the user's own data: CSV or JSONL, with the columns of the exercise's sample."""

import csv
import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from grader.errors import UsageError
from grader.tables import HEADER_WITHIN, Cells, CsvTable, find_tables, read_csv
from grader.text import read_utf8

MAX_MB = 4
MAX_ROWS = 2000

DataRow = dict[str, Any]


def read_rows(path: Path, sample: DataRow, labels: dict[str, list[str]]) -> list[DataRow]:
    """Read a file's rows, with the columns and types of the sample row.

    `labels` gives the values that some columns may hold. Further columns are ignored.
    """
    readers = {".csv": _csv, ".tsv": _csv, ".jsonl": _jsonl, ".ndjson": _jsonl}
    read = readers.get(path.suffix.lower())
    if read is None:
        raise UsageError(f"{path} is neither .csv nor .jsonl. Save it as one of them.")
    text = _read_text(path)
    rows: list[DataRow] = []
    try:
        for line, found in read(text, list(sample)):
            if len(rows) == MAX_ROWS:
                raise _BadLine(line, f"there are over {MAX_ROWS} rows. Take a sample.")
            row = {}
            for name, like in sample.items():
                row[name] = _cell(line, name, found, like, labels.get(name))
            rows.append(row)
    except _BadLine as error:
        raise UsageError(f"{path}, line {error.line}: {error}") from None
    if not rows:
        raise UsageError(f"{path} has no rows. Each needs {', '.join(sample)}.")
    return rows


class _BadLine(Exception):
    """What is wrong with a line."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(problem)
        self.line = line


def _read_text(path: Path) -> str:
    if path.stat().st_size > MAX_MB << 20:
        raise UsageError(f"{path} is over {MAX_MB} MB. Take a sample of it.")
    try:
        return read_utf8(path)
    except UnicodeError:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def _title(name: str) -> str:
    return "_".join(name.casefold().replace("-", " ").split())


def _csv(text: str, columns: list[str]) -> Iterator[tuple[int, DataRow]]:
    table = _find_table(text, columns)
    delimiter = table.delimiter
    header = [_title(cell) for cell in table.rows[0]]
    header_line = table.start + 1
    if twice := [name for name in columns if header.count(_title(name)) > 1]:
        raise _BadLine(header_line, f"two columns are called `{twice[0]}`. Rename one.")
    lines = io.StringIO(text).readlines()[header_line:]
    reader = read_csv(lines, delimiter, skip_spaces=True, strict=True)
    line = header_line + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[len(header) :]):
                raise _BadLine(
                    line, f"there are too many cells. Quote text that holds {delimiter!r}."
                )
            if any(cell.strip() for cell in cells):
                yield line, dict(zip(header, cells, strict=False))
            line = header_line + reader.line_num + 1
    except csv.Error as error:
        raise _BadLine(line, f"{error}. Close each quote, and double any inside a cell.") from None


def _find_table(text: str, columns: list[str]) -> CsvTable:
    """Find the highest header that has these columns. Of the rows, only the header is reliable."""
    top = text.split("\n", HEADER_WITHIN)[:HEADER_WITHIN]
    wanted = {_title(name) for name in columns}

    def split(delimiter: str) -> Cells:
        return [_split_line(line, delimiter) for line in top]

    def starts_with_header(rows: Cells) -> bool:
        return wanted <= {_title(cell) for cell in rows[0]}

    tables = list(find_tables(split, starts_with_header))
    if not tables:
        raise _BadLine(1, f"the header needs these columns: {', '.join(columns)}.")
    return min(tables, key=lambda table: table.start)


def _split_line(line: str, delimiter: str) -> list[str]:
    """Split one line by itself, so that an open quote in a title can't swallow the header."""
    try:
        return next(read_csv([line], delimiter, skip_spaces=True), [])
    except csv.Error:  # no header, then; below the header it is reported with its line
        return []


def _jsonl(text: str, columns: list[str]) -> Iterator[tuple[int, DataRow]]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            found = _json(line)
            if not isinstance(found, dict):
                raise _BadLine(
                    number, f"expected one JSON object a line, with {', '.join(columns)}."
                )
            yield number, {_title(name): value for name, value in found.items()}


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _cell(line: int, name: str, row: DataRow, like: Any, labels: list[str] | None) -> Any:
    """Return a row's value for one column, as the type of the sample's value `like`."""
    value = row.get(_title(name))
    if value is None:
        raise _BadLine(line, f"`{name}` is missing. Add it.")
    if isinstance(like, str) and type(value) in (str, int, float):
        value = str(value).strip()
    elif isinstance(value, str):  # a CSV cell holds anything else as JSON
        value = _json(value) if value.strip() else type(like)()
    if type(value) is not type(like):
        raise _BadLine(line, f"write `{name}` like this: {json.dumps(like, default=str):.80}")
    if labels is None:
        return value
    # A student's code would take "A" or "tie" for a disagreement, and nobody would notice.
    for label in labels:
        if label.casefold() == str(value).casefold():
            return label
    raise _BadLine(line, f"`{name}` is {value!r:.40}. Use one of: {', '.join(labels)}.")
