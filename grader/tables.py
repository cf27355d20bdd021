"""Reading CSV as spreadsheets and people save it: in any locale, perhaps under a title."""

import csv
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _csv import Reader

HEADER_WITHIN = 10  # rows
_DELIMITERS = ",;\t"
_LONGEST_CELL = 50 * 10**6  # Moodle's worksheet holds online text; readers limit a file's size

Cells = list[list[str]]


@dataclass(frozen=True)
class CsvTable:
    """The rows of a CSV file from its header on, and how they were found."""

    delimiter: str
    start: int  # how many rows stand above the header
    rows: Cells  # from the header on


def read_csv(
    lines: Iterable[str], delimiter: str, *, skip_spaces: bool = False, strict: bool = False
) -> "Reader":
    """Return a `csv.reader` that takes long cells."""
    # The limit is the whole process's, so it is never lowered.
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=skip_spaces, strict=strict)


def find_tables(
    split: Callable[[str], Cells], starts_with_header: Callable[[Cells], bool]
) -> Iterator[CsvTable]:
    """Yield the table that each delimiter gives, if it has a header: comma, semicolon, then tab.

    `split` cuts the file at a delimiter. It is called only when the next table is asked for.
    """
    for delimiter in _DELIMITERS:
        rows = split(delimiter)
        for start in range(min(len(rows), HEADER_WITHIN)):
            if starts_with_header(rows[start:]):
                yield CsvTable(delimiter=delimiter, start=start, rows=rows[start:])
                break
