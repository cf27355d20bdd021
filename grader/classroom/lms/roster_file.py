"""Reading a roster, whichever LMS wrote it."""

import codecs
import csv
import io
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from grader.classroom.lms.roster import Person, Roster
from grader.classroom.lms.systems import SYSTEMS
from grader.classroom.lms.systems.base import Lms
from grader.classroom.records import ExerciseInfo
from grader.errors import UsageError
from grader.tables import Cells, CsvTable, find_tables, read_csv
from grader.text import decode_utf8

ROSTER_MB = 50
_EMAILS = ("email address", "email")
_OTHER_IDS = (
    "sis user id",
    "sis login id",
    "id number",
    "student id",
    "orgdefinedid",
    "username",
    "github_username",
    *_EMAILS,
)


def read_roster(path: Path) -> Roster:
    """Read an LMS's export of its class or gradebook, or a plain list of students."""
    if path.stat().st_size > ROSTER_MB * 10**6:
        raise UsageError(f"{path} is over {ROSTER_MB} MB, which is too large for a roster.")
    return parse_roster(path.read_bytes(), path)


def parse_roster(content: bytes, path: Path) -> Roster:
    """Parse the content of a roster. The path only names the file in messages."""
    # Blackboard's ".xls" is text in UTF-16.
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        table = _find_table(content.decode("utf-16") if is_wide else decode_utf8(content))
    except (UnicodeError, csv.Error) as error:
        raise UsageError(f'{path} is not CSV in UTF-8. Save it as "CSV UTF-8".') from error
    lms = _whose_header(table.rows) if table else None
    if table is None or lms is None:
        raise UsageError(
            f"{path} has no header that names the students. Give the LMS's export of its "
            'gradebook or roster, Moodle\'s grading worksheet, or a CSV with a "student" column.'
        )
    roster = Roster(path, content, lms.name, table.delimiter, table.rows)
    return replace(roster, people=_people(roster, lms))


def _find_table(text: str) -> CsvTable | None:
    def split(delimiter: str) -> Cells:
        return list(read_csv(io.StringIO(text, newline=""), delimiter))

    tables = find_tables(split, lambda rows: _whose_header(rows) is not None)
    return next(tables, None)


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
    if all(column is None for column in id_columns):  # the header is translated
        id_columns = [0]
    whole_name = roster.column("full name", "name", "student")
    first_name = roster.column("first name", "firstname")
    last_name = roster.column("last name", "lastname")
    email_column = roster.column(*_EMAILS)
    other_columns = [roster.column(title) for title in _OTHER_IDS]
    for row in range(1, len(roster.rows)):
        ids = (lms.id_in(roster.cell(row, column)) for column in id_columns)
        id = next(filter(None, ids), "")
        if not id:  # Canvas's "Points Possible" row has none
            continue
        name = roster.cell(row, whole_name)
        if not name:
            name = f"{roster.cell(row, first_name)} {roster.cell(row, last_name)}".strip()
        others = (roster.cell(row, column).removeprefix("#") for column in other_columns)
        email = roster.cell(row, email_column)
        yield Person(row=row, id=id, name=name, email=email, other_ids=(*filter(None, others),))


def stored_roster(info: ExerciseInfo) -> Roster | None:
    """Return the roster as it was when the class was graded, if there was one."""
    return parse_roster(info.roster, Path(info.roster_path)) if info.roster else None
