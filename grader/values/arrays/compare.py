"""The first difference between an array, a series or a frame and the one that a case expects.

Sizes are compared before any cell is read, so the work is bounded by the author's value.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from difflib import get_close_matches
from functools import cached_property
from typing import Any, NamedTuple

from grader.text import count
from grader.values.arrays import ARRAY, FRAME, SERIES
from grader.values.arrays.cells import cells_of, columns_of, flat, labels_of, levels_of, sort_of
from grader.values.arrays.tables import (
    HEADER,
    INDEX,
    CellPosition,
    cell_text,
    place_in,
    rows_text,
    table,
)
from grader.values.arrays.written import Written, has_dtype
from grader.values.compare import Difference, difference
from grader.values.numbers import NUMBERS, Margins, close
from grader.values.pairing import Matcher
from grader.values.show import Marked, Verbatim, show
from grader.values.texts import look_alike_among

_MOST_LOOKED_AT = 1000  # rows or labels, for a remark that only helps
_SIMPLE = {str, int, float, bool, type(None), datetime, timedelta}
_CONVERSIONS = {
    (ARRAY, SERIES): "`.to_numpy()` gives its values as an array",
    (ARRAY, FRAME): "`.to_numpy()` gives its values as an array",
    (SERIES, FRAME): '`frame["name"]` is a series, and `frame[["name"]]` a data frame',
    (FRAME, SERIES): "`.to_frame()` or `.reset_index()` makes one of it",
}

Row = tuple[Any, ...]


def array_difference(
    written: Written, actual: Any, tolerance: float | None, any_order: bool
) -> Difference | None:
    """Return the first difference, or None if the actual value is all that the case asks for."""
    return _Comparison(written, tolerance, any_order).difference(actual)


class _Found(NamedTuple):
    """A problem, and the cell at which to show the expected table and the actual one."""

    problem: str
    ours: CellPosition | None = None
    theirs: CellPosition | None = None


class _Column(NamedTuple):
    """One of the expected columns or index levels, beside its partner."""

    title: str  # in a message
    ours: Any
    theirs: Any
    our_place: int
    their_place: int
    dtype: str | None  # that the case names


@dataclass(frozen=True)
class _Comparison:
    """One comparison of an actual value with a case's array, series or frame."""

    written: Written
    tolerance: float | None
    any_order: bool  # of the rows

    def difference(self, actual: Any) -> Difference | None:
        expected, has_index = self.written.value, self.written.has_index
        if sort_of(expected) != sort_of(actual):
            found: _Found | None = _Found(_other_sort(expected, actual))
        elif sort_of(expected) == ARRAY:
            found = self._in_arrays(expected, actual)
        else:
            found = self._in_tables(expected, actual)
        if found is None:
            return None

        def tables() -> tuple[Marked, Marked]:
            ours = table(expected, found.ours, has_index)
            if not sort_of(actual):
                return ours, Marked(show(actual, 400))
            return ours, table(actual, found.theirs, has_index)

        return Difference(lambda: found.problem, tables=tables)

    def _in_arrays(self, expected: Any, actual: Any) -> _Found | None:
        shape = expected.shape
        if shape != actual.shape:
            return _Found(f"expected the shape {shape}, but got {actual.shape}")
        wanted = self.written.dtypes.get(None)
        if wanted and not has_dtype(actual.dtype, wanted, expected.dtype):
            return _Found(f"expected the dtype {wanted}, but got {actual.dtype}")
        ours, theirs = cells_of(flat(expected)), cells_of(flat(actual))
        if (at := self._first_differing(ours, theirs)) is None:
            return None
        their_at = at
        if self.any_order and shape:
            size = len(ours) // shape[0]
            rows = [_split(cells, size) for cells in (ours, theirs)]
            if (unpaired := self._unpaired(*rows)) is None:
                return None
            row, their_row, cell = unpaired
            at, their_at = row * size + cell, their_row * size + cell
            what = cell_text(ours[at]) if len(shape) == 1 else show(list(rows[0][row]), 80)
            problem = f"the {'item' if len(shape) == 1 else 'row'} {what} is missing"
        else:
            where = f"at {place_in(shape, at)}: " if shape else ""
            problem = where + self._instead(ours[at], theirs[at], actual.dtype)
        width = shape[-1] if shape else 1
        our_spot = CellPosition(at // width, at % width, theirs[their_at])
        their_spot = CellPosition(their_at // width, their_at % width, ours[at])
        return _Found(problem, our_spot, their_spot)

    def _in_tables(self, expected: Any, actual: Any) -> _Found | None:
        if sort_of(expected) == FRAME and (found := self._in_labels(expected, actual)):
            return found
        if len(expected) != len(actual):
            shapes = f"the shape is {actual.shape}, and not {expected.shape}"
            return _Found(f"expected {rows_text(len(expected))}, but got {len(actual):,}: {shapes}")
        levels = expected.index.nlevels
        if self.written.has_index and levels != actual.index.nlevels:
            return _Found(
                f"expected an index of {count(levels, 'level')}, but got {actual.index.nlevels}"
            )
        columns = self._columns(expected, actual)
        for column in columns:
            dtype = column.theirs.dtype
            if column.dtype and not has_dtype(dtype, column.dtype, column.ours.dtype):
                problem = f"{column.title} should have the dtype {column.dtype}, but has {dtype}"
                return _Found(
                    problem,
                    CellPosition(HEADER, column.our_place),
                    CellPosition(HEADER, column.their_place),
                )
        return self._in_rows(columns)

    def _in_labels(self, expected: Any, actual: Any) -> _Found | None:
        """Compare the labels of two frames' columns. The expected ones are all different."""
        ours = labels_of(expected.columns)
        theirs = _clipped(labels_of(actual.columns), ours, keep=60)
        places = {label: at for at, label in enumerate(ours)}
        known = [places.get(label) if _is_hashable(label) else None for label in theirs]
        if missing := set(range(len(ours))).difference(known):
            at = min(missing)
            spare = [label for label, place in zip(theirs, known, strict=True) if place is None]
            return _Found(_missing_column(ours[at], spare, actual), CellPosition(HEADER, at))
        for at, label in enumerate(theirs):
            if known[at] is None:
                problem = f"the column {show(label, 60)} is not expected"
                if type(label) is str and label in expected.index.names:
                    problem += ". It should be the index"
                return _Found(problem, theirs=CellPosition(HEADER, at))
            if places.pop(label, None) is None:
                problem = f"the column {show(label, 60)} comes twice"
                return _Found(problem, theirs=CellPosition(HEADER, at))
        moved = [at for at, place in enumerate(known) if at != place]
        if moved and not self.written.any_column_order:
            spot = CellPosition(HEADER, moved[0])
            return _Found(f"expected the columns in the order {show(ours, 200)}", spot, spot)
        return None

    def _columns(self, expected: Any, actual: Any) -> list[_Column]:
        dtypes, columns = self.written.dtypes, []
        if self.written.has_index:
            levels = levels_of(expected.index), levels_of(actual.index)
            for name, ours, theirs in zip(expected.index.names, *levels, strict=True):
                dtype = None if name is None else dtypes.get(name)
                columns.append(_Column("the index", ours, theirs, INDEX, INDEX, dtype))
        ours, theirs = columns_of(expected), columns_of(actual)
        if sort_of(expected) == SERIES:
            return [*columns, _Column("the series", ours[0], theirs[0], 0, 0, dtypes.get(None))]
        places = {label: at for at, label in enumerate(labels_of(actual.columns))}
        for at, label in enumerate(labels_of(expected.columns)):
            title, place = f"the column {show(label, 60)}", places[label]
            columns.append(_Column(title, ours[at], theirs[place], at, place, dtypes.get(label)))
        return columns

    def _in_rows(self, columns: list[_Column]) -> _Found | None:
        ours = [cells_of(column.ours) for column in columns]
        theirs = [cells_of(column.theirs) for column in columns]
        for at, column in enumerate(columns):
            if self.tolerance and column.our_place == INDEX:
                ours[at], theirs[at] = _beyond_tolerance(ours[at], theirs[at])
        firsts = enumerate(map(self._first_differing, ours, theirs))
        differing = [(row, at) for at, row in firsts if row is not None]
        if not differing:
            return None
        row, at = min(differing)
        their_row, unpaired = row, None
        if is_tried := self.any_order or len(ours[0]) <= _MOST_LOOKED_AT:
            unpaired = self._unpaired(*([*zip(*cells, strict=True)] for cells in (ours, theirs)))
        if self.any_order:
            if unpaired is None:
                return None
            row, their_row, at = unpaired
        column, wanted, given = columns[at], ours[at][row], theirs[at][their_row]
        instead = self._instead(wanted, given, column.theirs.dtype)
        if self.any_order:
            cells = ", ".join(cell_text(cells[row]) for cells in ours[:8])
            cells += ", …" * (len(ours) > 8)
            problem = f"the row ({cells}) is missing. In {column.title} of your nearest, {instead}"
        else:
            problem = f"in row {row} of {column.title}: {instead}"
            if is_tried and unpaired is None:
                problem += ". These are the right rows, in another order"
        our_spot = CellPosition(row, column.our_place, given)
        return _Found(problem, our_spot, CellPosition(their_row, column.their_place, wanted))

    def _first_differing(self, ours: list[Any], theirs: list[Any]) -> int | None:
        pairs = enumerate(map(self._is_same, ours, theirs))
        return next((at for at, is_same in pairs if not is_same), None)

    @cached_property
    def _margins(self) -> Margins:
        return Margins(lambda: self.written)

    def _is_same(self, wanted: Any, given: Any) -> bool:
        if type(wanted) is type(given) and type(wanted) in _SIMPLE and wanted == given:
            return True
        if isinstance(wanted, NUMBERS) and isinstance(given, NUMBERS):
            return close(wanted, given, self.tolerance, self._margins)
        return type(wanted) not in _SIMPLE and not difference(wanted, given, self.tolerance)

    def _instead(self, wanted: Any, given: Any, dtype: Any) -> str:
        is_plain = not isinstance(wanted, datetime | timedelta | Verbatim)
        is_alike = type(wanted) is type(given) and is_plain
        if is_alike and (found := difference(wanted, given, self.tolerance)):
            return found.problem()
        problem = f"expected {cell_text(wanted)}, but got {cell_text(given)}"
        are_numbers = isinstance(wanted, NUMBERS) and isinstance(given, NUMBERS)
        if are_numbers or wanted is None or given is None or type(wanted) is type(given):
            return problem
        return f"{problem}. That is {_noun(given)} (dtype {dtype}), and not {_noun(wanted)}"

    def _unpaired(self, ours: list[Row], theirs: list[Row]) -> tuple[int, int, int] | None:
        """Find a row that has no partner, the spare row most like it, and where they differ."""
        width = len(ours[0])
        cells = _clipped([cell for row in theirs for cell in row], [c for row in ours for c in row])
        theirs = _split(cells, width)
        # Most rows of a right answer are exact. Pairing those off first could use up the only
        # partner that another has within a tolerance, so a failure has to be confirmed.
        left, spare = self._without_equals(ours, theirs)
        if not left:
            return None
        row = left[0]
        # Pairing is slow, and most wrong answers have nothing like the first row that is left.
        if any(all(map(self._is_same, row, other)) for other in theirs):
            found = self._pair(left, spare)
            if not found or (self.tolerance and not self._pair(ours, theirs)):
                return None
            row, spare = found
        nearest = max(
            spare[:_MOST_LOOKED_AT], key=lambda other: sum(map(self._is_same, row, other))
        )
        at = self._first_differing(list(row), list(nearest)) or 0
        return _place_of(row, ours), _place_of(nearest, theirs), at

    def _without_equals(self, ours: list[Row], theirs: list[Row]) -> tuple[list[Row], list[Row]]:
        """Pair off the rows that are equal, and return what is left of each side.

        The student's rows are only looked up, so they can't be chosen to collide.
        """
        waiting: dict[Row, list[Row]] = {}
        spare = []
        try:
            for row in ours:
                waiting.setdefault(_rounded(row), []).append(row)
            for row in theirs:
                near = waiting.get(_rounded(row))
                if near and (near[-1] == row or all(map(self._is_same, near[-1], row))):
                    near.pop()
                else:
                    spare.append(row)
        except TypeError:  # a cell holds a list
            return ours, theirs
        return [row for near in waiting.values() for row in near], spare

    def _pair(self, ours: list[Row], theirs: list[Row]) -> tuple[Row, list[Row]] | None:
        pairing = Matcher(self.tolerance).pairing(ours, theirs)
        asking, differs = pairing.first_unpaired(), None
        try:
            while True:
                differs = not all(map(self._is_same, *asking.send(differs)))
        except StopIteration as end:
            return None if end.value is None else (ours[end.value], pairing.spare())


def _beyond_tolerance(ours: list[Any], theirs: list[Any]) -> tuple[list[Any], list[Any]]:
    """Turn whole-number labels into text, or a tolerance would let 2021 pass for 2020."""

    def is_whole(label: Any) -> bool:
        return isinstance(label, int | float) and abs(label) < 1 << 64 and label == int(label)

    def as_text(label: Any) -> Any:
        return label if label is None else Verbatim(show(int(label) if is_whole(label) else label))

    are_whole = all(label is None or is_whole(label) for label in ours)
    if are_whole and all(label is None or isinstance(label, NUMBERS) for label in theirs):
        return list(map(as_text, ours)), list(map(as_text, theirs))
    return ours, theirs


def _is_hashable(label: Any) -> bool:
    try:
        hash(label)
    except TypeError:
        return False
    return True


def _rounded(row: Row) -> Row:
    """Round a row's floats, so that the order in which they were added seldom matters."""
    return tuple([_few_digits(cell) if type(cell) is float else cell for cell in row])


def _few_digits(number: float) -> float:
    return round(number, 6) or float(f"{number:.4g}")


def _clipped(theirs: list[Any], ours: list[Any], keep: int = 0) -> list[Any]:
    """Cut down the student's cells that are too large to equal any of ours.

    One huge category may fill every row.
    """
    longest = max([keep, *(len(cell) for cell in ours if type(cell) is str)])
    kinds = _SIMPLE.union(map(type, ours))

    def clip(cell: Any) -> Any:
        if type(cell) is str:
            return cell[: longest + 1]
        is_huge = type(cell) is int and cell.bit_length() > 2000
        if (type(cell) in kinds or isinstance(cell, NUMBERS)) and not is_huge:
            return cell
        return Verbatim(show(cell, keep) if keep else "<other>")

    return list(map(clip, theirs))


def _split(cells: list[Any], size: int) -> list[Row]:
    return [tuple(cells[start : start + size]) for start in range(0, len(cells), size)]


def _place_of(row: Row, rows: list[Row]) -> int:
    return next(at for at, each in enumerate(rows) if each is row)


def _other_sort(expected: Any, actual: Any) -> str:
    wanted, given = sort_of(expected), sort_of(actual)
    if given is None:
        given = "None" if actual is None else f"{show(actual, 40)} ({type(actual).__name__})"
    remedy = _CONVERSIONS.get((str(wanted), given))
    return f"expected {wanted}, but got {given}" + (f". {remedy}" if remedy else "")


def _missing_column(label: Any, spare: list[Any], actual: Any) -> str:
    problem = f"the column {show(label, 60)} is missing"
    spare = spare[:_MOST_LOOKED_AT]
    if type(label) is not str:
        return problem
    if any(type(name) is str and name == label for name in actual.index.names):
        return f"{problem}. It is your index: `.reset_index()` makes it a column"
    if any(type(each) in (int, float) and show(each, 60) == label for each in spare):
        return f"{problem}. You have {label}, which is a number, and not text"
    if remark := look_alike_among(label, spare):
        return f"{problem}. {remark}"
    texts = {each.lower(): each for each in spare if type(each) is str}
    similar = get_close_matches(label.lower(), texts, n=1)
    return f"{problem}. You have {show(texts[similar[0]], 60)}" if similar else problem


def _noun(cell: Any) -> str:
    nouns = {str: "text", bool: "a truth value", datetime: "a date", timedelta: "a span of time"}
    other = "a number" if isinstance(cell, NUMBERS) else f"a {type(cell).__name__}"
    return nouns.get(type(cell), other)
