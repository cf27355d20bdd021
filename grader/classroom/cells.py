"""Writing cells that a spreadsheet reads as they were meant."""

import csv
import io
import re
from collections.abc import Iterable, Sequence


def number(value: float | None) -> str:
    """As the text of a cell: with no exponent and no trailing zeros, and empty for None."""
    return "" if value is None else f"{value:.6f}".rstrip("0").rstrip(".")


def inert(cell: str) -> str:
    """Keep a spreadsheet from taking it for a formula, and a terminal from obeying it."""
    return no_formula(re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: ascii(match[0])[1:-1], cell))


def no_formula(cell: str) -> str:
    """With an apostrophe wherever a spreadsheet could start a formula."""
    # Where a semicolon separates cells, Excel starts a new one after each.
    return re.sub(r"(^|;)(?=\s*[=+\-@])", r"\1'", cell)


def from_inert(cell: str) -> str:
    """Without the apostrophes that `inert` puts before a formula, on any of the cell's lines."""
    return re.sub(r"(?m)(^|;)'(?=\s*[=+\-@])", r"\1", cell)


def csv_bytes(lines: Iterable[Sequence[str]], delimiter: str = ",", quoted: bool = False) -> bytes:
    """In UTF-8. With `quoted`, every cell is in quotes."""
    text = io.StringIO()
    writer = csv.writer(
        text, delimiter=delimiter, quoting=csv.QUOTE_ALL if quoted else csv.QUOTE_MINIMAL
    )
    writer.writerows(lines)
    return text.getvalue().encode()
