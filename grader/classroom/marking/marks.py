"""marks.csv: the points and comments that a person gave. Only the rows that change are touched."""

import codecs
import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from grader.classroom.cells import csv_bytes, from_inert, inert, number
from grader.classroom.marking.names import BONUS, TOTAL, ItemNames, StudentNames
from grader.classroom.records import ListedCheck
from grader.errors import UsageError
from grader.report import total
from grader.tables import Cells, find_tables, read_csv
from grader.text import decode_utf8

MARKS_FILE = "marks.csv"
MARKS_MB = 50
COLUMNS = ("student", "item", "points", "comment")
MARKER_COLUMN = "marked_by"  # for people to read. The history is what records it

_PLURALS = {"comments": "comment"}
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d\d?)?", re.ASCII)
_DECIMALS = re.compile(r"\d+")  # as a comment, it may be the rest of a number such as 2,5


@dataclass(frozen=True, slots=True)
class Mark:
    """What a person said of one item. A comment may come without points."""

    points: float | None = None
    comment: str = ""
    stale: str = ""  # what has changed since it was given. Its points count once it is confirmed


Place = tuple[str, str]  # a student's key, and a check's id, TOTAL or BONUS


class MarkSheet:
    """marks.csv as it is now. Making one raises a UsageError that lists every bad row."""

    def __init__(self, path: Path, students: StudentNames, checks: Sequence[ListedCheck]) -> None:
        self.path = path
        self.marks: dict[Place, Mark] = {}
        self._students, self._items = students, ItemNames(checks)
        self.worth = {check.id: check.points for check in checks}
        # The most that a mark can give guards against a slip, such as 15 for 1.5.
        self._most = self.worth | dict.fromkeys((TOTAL, BONUS), total(self.worth.values()))
        self.worth[TOTAL] = total(check.points for check in checks if not check.extra)
        self.worth[BONUS] = 0  # it is out of nothing, so new points elsewhere don't outdate it
        self._rows_at: dict[Place, list[list[str]]] = {}  # blank and repeated ones too

        text = _read_text(path)
        self._delimiter, start = _find_header(path, text)
        numbered = list(_numbered_rows(path, text, self._delimiter))
        self._rows = [row for _, row in numbered]
        self._header = self._rows[start]
        self._columns = _find_columns(path, self._header)
        self._refuse_marks_in(numbered[:start])
        self._read(numbered[start + 1 :])

    def set(self, student: str, item: str, points: str, comment: str) -> None:
        """Set a mark, or remove it if it has no points and no comment.

        `item` is a check's id, TOTAL or BONUS. Bad points raise a UsageError.
        """
        if item not in self.worth:
            raise UsageError(f"there is no check `{item}` any more.")
        place = self._students.key_of(self._students.spelling(student)), item
        self.put(place, Mark(self._points(points.strip(), item), _tidy(comment)))

    def put(self, place: Place, mark: Mark) -> None:
        """Put a mark in its place as it is. An empty one removes what is there."""
        if mark == Mark():
            self._remove(place)
            return
        self.marks[place] = mark
        for row in self._rows_at.get(place) or [self._new_row(place)]:
            self._write(row, "points", self._spelt(mark.points))
            self._write(row, "comment", _comment_cell(mark.comment))

    def sign(self, place: Place, marker: str) -> None:
        """Write beside a mark who gave it. The file gets a column for that only if one is named."""
        if marker or MARKER_COLUMN in self._columns:
            for row in self._rows_at.get(place, []):
                self._write(row, MARKER_COLUMN, _guarded(marker) if place in self.marks else "")

    def content(self) -> bytes:
        """Return the bytes of the file.

        They start with a byte-order mark, without which Excel would garble names and save them so.
        """
        return codecs.BOM_UTF8 + csv_bytes(self._rows, self._delimiter)

    def _refuse_marks_in(self, above_header: list[tuple[int, list[str]]]) -> None:
        """Refuse a student's row above the header.

        A spreadsheet may sort the header in among the rows, and those above it would pass for a
        title.
        """
        for line, row in above_header:
            try:
                self._students.key_of(from_inert(self._cell(row, "student")))
            except UsageError:
                continue
            raise UsageError(
                f"{self.path}, line {line}: this student's row is above the header. "
                "Move the header to the top."
            )

    def _read(self, rows: list[tuple[int, list[str]]]) -> None:
        problems, lines = [], dict[Place, int]()
        for line, row in rows:
            try:
                if place := self._read_row(row, lines):
                    lines.setdefault(place, line)
            except UsageError as error:
                problems.append(f"{self.path}, line {line}: {error}")
        if problems:
            raise UsageError("\n".join(problems))

    def _read_row(self, row: list[str], lines: dict[Place, int]) -> Place | None:
        """Read a row, and return its mark's place, if it has one.

        `lines` has the line of each mark above it.
        """
        student, item, points, comment = (self._cell(row, column) for column in COLUMNS)
        self._refuse_split_cells(row, points, comment)
        if not points and not comment:  # a row that waits to be filled in
            with suppress(UsageError):
                self._rows_at.setdefault(self._place(student, item), []).append(row)
            return None
        place = self._place(student, item)
        mark = Mark(self._points(points, place[1]), _comment_in(comment))
        if self.marks.setdefault(place, mark) != mark:
            raise UsageError(f"line {lines[place]} gives {student} another mark for `{item}`.")
        self._rows_at.setdefault(place, []).append(row)
        return place

    def _place(self, student: str, item: str) -> Place:
        return self._students.key_of(from_inert(student)), self._items.id_of(from_inert(item))

    def _refuse_split_cells(self, row: list[str], points: str, comment: str) -> None:
        if self._delimiter == "," and points.isdecimal() and _DECIMALS.fullmatch(comment):
            raise UsageError(
                f"`{points},{comment}` could be one number, or points and a comment. "
                f"Write {points}.{comment}, or put a word in the comment."
            )
        if any(cell.strip() for cell in row[len(self._header) :]):
            raise UsageError(
                f"there are more cells than the header has. Put a cell that holds "
                f'{self._delimiter!r} in "double quotes".'
            )

    def _points(self, typed: str, item: str) -> float | None:
        if not typed:
            return None
        worth = self._most[item]
        if not _NUMBER.fullmatch(typed):
            raise UsageError(f"the points must be a number from 0 to {worth:g}, not `{typed}`.")
        if worth >= 1000 and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", typed):
            raise UsageError(f"`{typed}` could have thousands or decimals. Write it without.")
        points = round(float(typed.replace(",", ".")), 6)
        if not 0 <= points <= round(worth, 6):
            name = self._items.spelling(item)
            problem = f"`{name}` takes from 0 to {number(worth)} points, not {typed}."
            if points > 0 and item != BONUS:
                problem += f" To give more, mark the item `{self._items.spelling(BONUS)}`."
            raise UsageError(problem)
        return total([points])

    def _spelt(self, points: float | None) -> str:
        """Format points, with a decimal comma in a file that has semicolons.

        The spreadsheet that saved such a file would read 1.5 as the first of May.
        """
        return number(points).replace(".", "," if self._delimiter == ";" else ".")

    def _new_row(self, place: Place) -> list[str]:
        row = [""] * len(self._header)
        self._write(row, "student", _guarded(self._students.spelling(place[0])))
        self._write(row, "item", _guarded(self._items.spelling(place[1])))
        self._rows.append(row)
        self._rows_at[place] = [row]
        return row

    def _remove(self, place: Place) -> None:
        """Remove a mark. Its row stays if it has something in a column of the instructor's own."""
        self.marks.pop(place, None)
        self.sign(place, "")
        for row in list(self._rows_at.get(place, [])):
            self._write(row, "points", "")
            self._write(row, "comment", "")
            if sum(bool(cell.strip()) for cell in row) <= 2:
                self._rows.remove(row)
                self._rows_at[place].remove(row)

    def _cell(self, row: list[str], column: str) -> str:
        index = self._columns.get(column, len(row))
        return row[index].strip() if index < len(row) else ""

    def _write(self, row: list[str], column: str, text: str) -> None:
        if column not in self._columns:
            self._columns[column] = len(self._header)
            self._header.append(column)
        row += [""] * (len(self._header) - len(row))
        row[self._columns[column]] = text


def _read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MARKS_MB * 10**6:
            raise UsageError(f"{path} is over {MARKS_MB} MB, which is too large for marks.")
        text = decode_utf8(path.read_bytes())
    except FileNotFoundError:
        text = ""
    except UnicodeError as error:
        raise UsageError(f'{path} is not in UTF-8. Save it as "CSV UTF-8".') from error
    except OSError as error:
        raise UsageError(f"{path} can't be read: {error.strerror}.") from error
    return text if text.strip() else ",".join(COLUMNS)


def _find_header(path: Path, text: str) -> tuple[str, int]:
    """Return the delimiter, and how many rows stand above the header."""

    def split(delimiter: str) -> Cells:
        with suppress(csv.Error):
            return list(read_csv(io.StringIO(text, newline=""), delimiter, skip_spaces=True))
        return []

    tables = find_tables(split, lambda rows: set(COLUMNS[:3]) <= set(_titles(rows[0])))
    if table := next(tables, None):
        return table.delimiter, table.start
    raise UsageError(f"{path}, line 1: the header must be `{','.join(COLUMNS)}`.")


def _find_columns(path: Path, header: list[str]) -> dict[str, int]:
    titles = _titles(header)
    for column in COLUMNS:
        if titles.count(column) > 1:
            raise UsageError(f"{path} has several columns called `{column}`. Keep one.")
    known = *COLUMNS, MARKER_COLUMN
    return {column: titles.index(column) for column in known if column in titles}


def _titles(header: list[str]) -> list[str]:
    titles = [cell.strip().casefold() for cell in header]
    return [_PLURALS.get(title, title) for title in titles]


def _numbered_rows(path: Path, text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    # The reader is strict, or else a quote that is never closed would swallow the marks below it.
    reader = read_csv(io.StringIO(text, newline=""), delimiter, skip_spaces=True, strict=True)
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise UsageError(
            f"{path}, line {line}: a cell that starts with a double quote must end with one. "
            "Inside it, write each double quote twice."
        ) from error


def _tidy(comment: str) -> str:
    """Return a comment as it will read after a spreadsheet has saved it."""
    lines = [line.rstrip() for line in comment.strip().expandtabs(4).splitlines()]
    return from_inert(_guarded("\n".join(lines)))


def _comment_cell(comment: str) -> str:
    return f"'{comment}" if _DECIMALS.fullmatch(comment) else _guarded(comment)


def _comment_in(cell: str) -> str:
    bare = cell.removeprefix("'")
    return bare if _DECIMALS.fullmatch(bare) else _tidy(cell)


def _guarded(text: str) -> str:
    """Escape each line, so that a spreadsheet doesn't run it as a formula."""
    return "\n".join(map(inert, text.split("\n")))
