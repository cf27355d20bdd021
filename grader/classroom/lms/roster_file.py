"""Reading a roster, whichever LMS wrote it."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from grader.classroom.identity import EMAIL, LOGIN, NUMBER
from grader.classroom.lms.roster import Person, Roster
from grader.classroom.lms.systems import SYSTEMS
from grader.classroom.lms.systems.base import Lms
from grader.classroom.records import ExerciseInfo
from grader.errors import UsageError
from grader.tables import Cells, CsvTable, find_tables, read_csv
from grader.text import decode_utf8

ROSTER_MB = 50
_ID_TITLES = {
    NUMBER: ("sis user id", "id number", "student id", "orgdefinedid"),
    LOGIN: ("sis login id", "github_username", "username"),
    EMAIL: ("email address", "email"),
}


def read_roster(path: Path) -> Roster:
    """Read an LMS's export of its class or gradebook, or a plain list of students."""
    return parse_roster(read_list(path), path)


def read_list(path: Path) -> bytes:
    """Return the content of a roster or a list of groups, unless it is too large to be one."""
    if path.stat().st_size > ROSTER_MB * 10**6:
        raise UsageError(f"{path} is over {ROSTER_MB} MB, which is too large for a roster.")
    return path.read_bytes()


def parse_roster(content: bytes, path: Path) -> Roster:
    """Parse the content of a roster. The path only names the file in messages."""
    table = read_table(content, path, lambda rows: _whose_header(rows) is not None)
    lms = _whose_header(table.rows) if table else None
    if table is None or lms is None:
        raise UsageError(
            f"{path} has no header that names the students. Give the LMS's export of its "
            'gradebook or roster, Moodle\'s grading worksheet, or a CSV with a "student" column.'
        )
    roster = Roster(path, content, lms.name, table.delimiter, table.rows)
    return replace(roster, people=_people(roster, lms))


def read_table(content: bytes, path: Path, has_header: Callable[[Cells], bool]) -> CsvTable | None:
    """Return the rows of a CSV file from its header on, or None if it has no such header."""
    # Blackboard's ".xls" is text in UTF-16.
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))

    def split(delimiter: str) -> Cells:
        return list(read_csv(io.StringIO(text, newline=""), delimiter))

    try:
        text = content.decode("utf-16") if is_wide else decode_utf8(content)
        return next(find_tables(split, has_header), None)
    except (UnicodeError, csv.Error) as error:
        raise UsageError(f'{path} is not CSV in UTF-8. Save it as "CSV UTF-8".') from error


def _whose_header(rows: Cells) -> Lms | None:
    titles = {title.strip().casefold() for title in rows[0]}
    by_titles = (lms for lms in SYSTEMS.values() if lms.is_its_header(titles))
    by_rows = (lms for lms in SYSTEMS.values() if lms.are_its_rows(rows))
    return next(by_titles, None) or next(by_rows, None)


def _people(roster: Roster, lms: Lms) -> tuple[Person, ...]:
    people: dict[str, Person] = {}
    for person in _listed(roster, lms):
        earlier = people.get(person.id)
        if earlier and earlier.name != person.name:
            raise UsageError(
                f"{roster.path} gives the id {person.id} to {earlier.name} and {person.name}."
            )
        people[person.id] = person
    if not people:
        raise UsageError(f"{roster.path} lists no students under its header.")
    return tuple(people.values())


def _listed(roster: Roster, lms: Lms) -> Iterator[Person]:
    id_columns = [roster.column(title) for title in lms.id_titles]
    other_columns = {kind: roster.column(*titles) for kind, titles in _ID_TITLES.items()}
    if all(column is None for column in id_columns):  # the header is translated
        id_columns = [0]
        other_columns[EMAIL] = _column_of_emails(roster)
    whole_name = roster.column("full name", "name", "student")
    first_name = roster.column("first name", "firstname", "first_name")
    last_name = roster.column("last name", "lastname", "last_name")
    for row in range(1, len(roster.rows)):
        ids = (lms.id_in(roster.cell(row, column)) for column in id_columns)
        id = next(filter(None, ids), "")
        if not re.search(r"\w", id):  # Canvas's "Points Possible" row has none
            continue
        name = roster.cell(row, whole_name)
        if not name:
            name = f"{roster.cell(row, first_name)} {roster.cell(row, last_name)}".strip()
        others = {
            kind: roster.cell(row, at).removeprefix("#") for kind, at in other_columns.items()
        }
        known = {kind: value for kind, value in others.items() if value}
        if lms.id_kind:
            known[lms.id_kind] = id
        yield Person(row=row, id=id, name=name, email=others[EMAIL], ids=known)


def _column_of_emails(roster: Roster) -> int | None:
    rows = [row for row in range(1, len(roster.rows)) if roster.cell(row, 0)]
    for column in range(len(roster.header)):
        if all(re.fullmatch(r"\S+@\S+", roster.cell(row, column)) for row in rows):
            return column
    return None


def stored_roster(info: ExerciseInfo) -> Roster | None:
    """Return the roster as it was when the class was graded, if there was one."""
    return parse_roster(info.roster, Path(info.roster_path)) if info.roster else None
