"""Reading the LMS's list of students."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from grader.errors import UsageError
from grader.tables import Cells, CsvTable, find_tables, read_csv

ROSTER_MB = 50
_ID_TITLES = {"canvas": "id", "moodle": "identifier", "blackboard": "username"}
_OTHER_IDS = ("sis user id", "sis login id", "id number", "student id", "email address", "email")
_PARTICIPANT = re.compile(r"[^\W\d][^\d,;\t]*[^\W\d][ /]?(\d+)")


@dataclass(frozen=True)
class Person:
    """Someone on the roster, who may or may not have handed anything in."""

    row: int  # in the roster's `rows`
    id: str
    name: str
    other_ids: tuple[str, ...]


@dataclass(frozen=True)
class Roster:
    path: Path
    lms: str  # canvas, moodle, blackboard, or nothing for a plain list
    delimiter: str
    rows: Cells  # from the header on, as they were

    def column(self, *titles: str) -> int | None:
        """Where the first of these titles that the header has stands. Case doesn't matter."""
        header = [title.strip().casefold() for title in self.rows[0]]
        for title in titles:
            if title.casefold() in header:
                return header.index(title.casefold())
        return None

    def cell(self, row: int, column: int | None) -> str:
        """Its text, which is empty where there is no such column or the row is short."""
        cells = self.rows[row]
        if column is None or column >= len(cells):
            return ""
        return cells[column].strip()

    def people(self) -> list[Person]:
        """One for each id, in the roster's order."""
        people: dict[str, Person] = {}
        for person in self._listed():
            earlier = people.get(person.id)
            if earlier and earlier.name != person.name:
                raise UsageError(
                    f"{self.path} gives the id {person.id} to {earlier.name} and {person.name}."
                )
            people[person.id] = person
        if not people:
            raise UsageError(f"{self.path} lists no students under its header.")
        return list(people.values())

    def _listed(self) -> Iterator[Person]:
        id_column = self.column(_ID_TITLES.get(self.lms, "student")) or 0
        whole_name = self.column("full name", "name", "student")
        first_name = self.column("first name", "firstname")
        last_name = self.column("last name", "lastname")
        other_columns = [self.column(title) for title in _OTHER_IDS]
        for row in range(1, len(self.rows)):
            id = self.cell(row, id_column)
            if self.lms == "moodle":
                participant = _PARTICIPANT.fullmatch(id)
                id = participant[1] if participant else ""
            if not id:  # Canvas's "Points Possible" row has none
                continue
            name = self.cell(row, whole_name)
            if not name:
                name = f"{self.cell(row, first_name)} {self.cell(row, last_name)}".strip()
            other_ids = tuple(self.cell(row, column) for column in other_columns)
            yield Person(row=row, id=id, name=name, other_ids=other_ids)


def read_roster(path: Path) -> Roster:
    """Canvas's gradebook export, Moodle's worksheet, Blackboard's list, or a plain one."""
    if path.stat().st_size > ROSTER_MB * 10**6:
        raise UsageError(f"{path} is over {ROSTER_MB} MB, which is too large for a roster.")
    try:
        table = _find_table(path.read_bytes().decode("utf-8-sig"))
    except (UnicodeError, csv.Error) as error:
        raise UsageError(f'{path} is not CSV in UTF-8. Save it as "CSV UTF-8".') from error
    if table is None:
        raise UsageError(
            f"{path} has no header that names the students. Give Canvas's gradebook export, "
            'Moodle\'s grading worksheet, or a CSV file with a "Username" or "student" column.'
        )
    lms = _lms(table.rows) or ""
    return Roster(path=path, lms=lms, delimiter=table.delimiter, rows=table.rows)


def _find_table(text: str) -> CsvTable | None:
    def split(delimiter: str) -> Cells:
        return list(read_csv(io.StringIO(text, newline=""), delimiter))

    tables = find_tables(split, lambda rows: _lms(rows) is not None)
    return next(tables, None)


def _lms(rows: Cells) -> str | None:
    """Whose header the first row is: "" for a plain list's, and None if it is no header."""
    header = {title.strip().casefold() for title in rows[0]}
    if "id" in header and header & {"student", "lastname"}:
        return "canvas"
    if "identifier" in header:
        return "moodle"
    if "username" in header:
        return "blackboard"
    if "student" in header:
        return ""
    # Moodle translates its header, but every row still starts "<Participant> 1234".
    firsts = [row[0] for row in rows[1:] if any(row)]
    if len(header) > 5 and firsts and all(map(_PARTICIPANT.fullmatch, firsts)):
        return "moodle"
    return None
