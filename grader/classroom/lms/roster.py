"""The LMS's list of the class."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from grader.classroom.identity import Identity
from grader.tables import Cells


@dataclass(frozen=True)
class Person:
    """Someone on the roster, who may or may not have handed anything in."""

    row: int  # in the roster's `rows`
    id: str
    name: str
    email: str
    ids: dict[str, str] = field(compare=False)  # that hold in every assignment, by their kind

    @property
    def identity(self) -> Identity:
        return Identity.of(self.name, self.ids)


@dataclass(frozen=True)
class Roster:
    """A roster's file, with its cells and the people in them."""

    path: Path
    content: bytes  # the file, from which a roster can be made again
    lms: str  # empty for a plain list
    delimiter: str
    rows: Cells  # from the header on, as they were
    people: tuple[Person, ...] = ()  # one for each id, in the file's order

    @cached_property
    def header(self) -> list[str]:
        return [title.strip() for title in self.rows[0]]

    def column(self, *titles: str) -> int | None:
        """Return the index of the first of these titles that the header has, ignoring case."""
        header = [title.casefold() for title in self.header]
        for title in titles:
            if title.casefold() in header:
                return header.index(title.casefold())
        return None

    def cell(self, row: int, column: int | None) -> str:
        """Return a cell's text, or "" where there is no such column or the row is short."""
        cells = self.rows[row]
        if column is None or column >= len(cells):
            return ""
        return cells[column].strip()

    def value(self, person: Person, *titles: str) -> str:
        """Return this person's cell in the first of these columns that the roster has."""
        return self.cell(person.row, self.column(*titles))
