"""Reading the LMS's list of students, and matching the download against it."""

import csv
import io
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from grader.classroom.lms_layouts import Student
from grader.errors import UsageError
from grader.tables import Cells, CsvTable, find_tables, read_csv

ROSTER_MB = 50
_OTHER_IDS = ("sis user id", "sis login id", "id number", "student id", "email address", "email")
_PARTICIPANT = re.compile(r"[^\W\d][^\d,;\t]*[^\W\d][ /]?(\d+)")


@dataclass(frozen=True)
class Person:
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
        header = [title.strip().casefold() for title in self.rows[0]]
        return next((header.index(t) for t in map(str.casefold, titles) if t in header), None)

    def cell(self, row: int, column: int | None) -> str:
        cells = self.rows[row]
        return cells[column].strip() if column is not None and column < len(cells) else ""

    def people(self) -> list[Person]:
        titles = {"canvas": "id", "moodle": "identifier", "blackboard": "username"}
        id_column = self.column(titles.get(self.lms, "student")) or 0
        whole_name = self.column("full name", "name", "student")
        names = [self.column("first name", "firstname"), self.column("last name", "lastname")]
        others = [self.column(title) for title in _OTHER_IDS]
        people: dict[str, Person] = {}
        for row in range(1, len(self.rows)):
            id = self.cell(row, id_column)
            if self.lms == "moodle":
                id = match[1] if (match := _PARTICIPANT.fullmatch(id)) else ""
            name = self.cell(row, whole_name) or " ".join(self.cell(row, n) for n in names).strip()
            if id in people and people[id].name != name:
                raise UsageError(f"{self.path} gives the id {id} to {people[id].name} and {name}.")
            if id:  # Canvas's "Points Possible" row has none
                people[id] = Person(row, id, name, tuple(self.cell(row, n) for n in others))
        if not people:
            raise UsageError(f"{self.path} lists no students under its header.")
        return list(people.values())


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


def enrol(students: list[Student], roster: Roster) -> list[Student]:
    """The students with their roster's name and id, and also those who handed in nothing."""
    people = roster.people()
    by_id = {person.id.casefold(): person for person in people}
    by_alias: dict[str, set[Person]] = defaultdict(set)
    for person in people:
        for alias in (person.id, person.name, *person.other_ids):
            by_alias[_words(alias)].add(person)
            by_alias[_words(alias.partition("@")[0])].add(person)
    by_alias.pop("", None)

    claims: dict[Person, list[Student]] = defaultdict(list)
    for student in students:
        if student.lms and student.lms == roster.lms:
            found = {listed} if (listed := by_id.get(student.lms_id.casefold())) else set()
            if student.lms == "moodle":  # a group's id can equal some participant's
                found = {each for each in found if _is_named(roster.rows[each.row], student.name)}
        else:
            aliases = (student.key, student.name, student.lms_id if not roster.lms else "")
            found = next(filter(None, (by_alias.get(_words(each)) for each in aliases)), set())
        if len(found) == 1:
            claims[next(iter(found))].append(student)
        else:
            student.notes.append(
                f"Matches {'several people' if found else 'nobody'} on the roster."
            )
            if student.lms == roster.lms:
                student.lms_id = ""
    if students and not claims:
        raise UsageError(
            f"Nobody in {roster.path} matches a submission, such as {students[0].key!r}. "
            "Is it the roster of this course and assignment?"
        )

    absent, taken = [], {student.key for student in students}
    # Only the English worksheet can be read for lateness.
    status = roster.column("status") if roster.column("identifier") is not None else None
    for person in people:
        if person not in claims:
            key = _key(person, roster.lms)
            key += " (roster)" * (key in taken)
            absent.append(Student(key, doubt="Nothing was handed in."))
        for student in claims.get(person) or absent[-1:]:
            student.name = person.name or student.name
            if roster.lms:
                student.lms, student.lms_id = roster.lms, person.id
            if student.files and roster.cell(person.row, status):
                student.late = bool(re.search(r"\blate\b", roster.cell(person.row, status)))
            if len(rivals := claims.get(person, [])) > 1:
                keys = " and ".join(rival.key for rival in rivals)
                student.doubt = f"{keys} are the same person on the roster."
    return students + absent


def _key(person: Person, lms: str) -> str:
    """What the download would have called this person, so that a late file finds the same row."""
    if lms == "canvas":
        return re.sub(r"\W", "", person.name.lower()) + f"_{person.id}"
    if lms == "moodle":
        return f"{person.name or 'Participant'}_{person.id}"
    return person.id


def _words(name: str) -> str:
    """Equal for "Núñez, José" and "jose_nunez"."""
    bare = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    words = re.findall(r"[^\W_]+", re.sub(r"['\u2019]", "", bare.casefold()))
    return " ".join(words if any(map(str.isdigit, words)) else sorted(words))


def _is_named(row: list[str], name: str) -> bool:
    """Any cell will do: headers are translated, and blind marking leaves only "Participant"."""
    words = set(_words(name).split())
    cells = (set(_words(cell).split()) for cell in (row[0].rstrip("0123456789"), *row[1:]))
    return any(cell and cell <= words for cell in cells)
