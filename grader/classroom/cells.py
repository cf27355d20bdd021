"""Writing cells that a spreadsheet reads as they were meant."""

import csv
import io
import re
from collections.abc import Iterable, Sequence


def number(value: float | None) -> str:
    """Format a number for a cell, with no exponent and no trailing zeros. None gives ""."""
    return "" if value is None else f"{value:.6f}".rstrip("0").rstrip(".")


def inert(cell: str) -> str:
    """Escape text so that a spreadsheet can't run it as a formula, nor a terminal obey it."""
    return no_formula(re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: ascii(match[0])[1:-1], cell))


def no_formula(cell: str) -> str:
    """Put an apostrophe wherever a spreadsheet could start a formula."""
    # Where a semicolon separates cells, Excel starts a new one after each.
    return re.sub(r"(^|;)(?=\s*[=+\-@])", r"\1'", cell)


def from_inert(cell: str) -> str:
    """Remove the apostrophes that `inert` puts before a formula, on each of the cell's lines."""
    return re.sub(r"(?m)(^|;)'(?=\s*[=+\-@])", r"\1", cell)


def csv_bytes(lines: Iterable[Sequence[str]], delimiter: str = ",", quoted: bool = False) -> bytes:
    """Return the lines as CSV in UTF-8. With `quoted`, every cell is in quotes."""
    text = io.StringIO()
    writer = csv.writer(
        text, delimiter=delimiter, quoting=csv.QUOTE_ALL if quoted else csv.QUOTE_MINIMAL
    )
    writer.writerows(lines)
    return text.getvalue().encode()
