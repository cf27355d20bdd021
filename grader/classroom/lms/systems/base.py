"""The interface of an LMS, its plainest implementation, and helpers for the others."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from posixpath import splitext

from grader.classroom.identity import LISTED, Candidates
from grader.classroom.lms.grades import GradeColumn, ImportRow, LmsColumn, Uploads
from grader.classroom.lms.roster import Person, Roster
from grader.classroom.records import Student
from grader.submission.files import File
from grader.tables import Cells

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_DATE = re.compile(
    r"([a-z]+day, )?(?P<day>\d\d? )?(?P<month>[a-z]+)\.?(?P<day_after> \d\d?)?,? (?P<year>\d{4}),? "
    r"(?P<hour>\d\d?)[:_]?(?P<minute>\d\d)( ?(?P<half>[ap])\.?m\.?)?"
)


class Lms:
    """One system's download, roster and uploads.

    A subclass overrides only the routes that it has.
    """

    name = ""  # as `Student.lms` and `Roster.lms` have it
    title = ""  # as people write it
    id_titles: tuple[str, ...] = ()  # the roster's columns with a person's id, the best first
    id_kind = ""  # of that id, as identity.py has it. Empty if it holds for one assignment only
    roster_is_gradebook = False  # its roster has a column for every assignment
    import_names: tuple[str, ...] = ()  # every file that `import_file` can give
    excused = ""  # the cell that excuses a student, if there is one
    feedback_zip = ""
    feedback_lead = b""  # stands before each page in that zip
    penalty_note = ""  # what to say of an import file that holds a late penalty
    surplus_note = ""  # and of one that holds a grade above the maximum, if the LMS would cut it
    lists_times = False  # its roster, and not its download, says when work was handed in

    # Its download

    def owns(self, entry: str) -> bool:
        """Return whether this LMS gives such a name to a file or folder at its download's top."""
        return False

    def students(self, files: list[File], roster: Roster | None) -> Iterator[Student]:
        """Yield the students whose files these are. Those with one key are joined afterwards."""
        return iter(())

    def names_a_person(self, student: Student) -> bool:
        """Return whether this student's id in the download is a person's, and not a group's."""
        return False

    # Its roster

    def is_its_header(self, titles: set[str]) -> bool:
        """Return whether a roster with these titles, given in lower case, is this LMS's."""
        return False

    def are_its_rows(self, rows: Cells) -> bool:
        """Return whether these are the rows of its roster.

        It is asked if no LMS knows the header.
        """
        return False

    def id_in(self, cell: str) -> str:
        """Return the id in a cell of the roster, or "" if the row is not a person's."""
        return cell

    def identify(self, students: list[Student], roster: Roster) -> list[Student]:
        """Settle what only the roster can, before anyone is matched: who is in a group, say."""
        return students

    def match_own(self, students: list[Student], roster: Roster) -> dict[str, Candidates[Person]]:
        """Match this LMS's students to its own roster, by their keys.

        Any that are left out are matched as those of another download are.
        """
        people: dict[str, set[Person]] = {}
        for person in roster.people:
            people.setdefault(person.id.casefold(), set()).add(person)
        return {
            each.key: Candidates(people.get(each.lms_id.casefold(), set())) for each in students
        }

    def filed_as_groups(self, named: Sequence[tuple[Student, str]]) -> list[str]:
        """Return the keys of the work that seems a group's, though it is filed under one member.

        Each student comes with the name that they have elsewhere.
        """
        return []

    def key(self, person: Person) -> str:
        """Return the key that a download would give this person.

        Work that they hand in later then finds the same row.
        """
        return person.id

    def read_statuses(
        self, enrolled: Sequence[tuple[Student, Person]], roster: Roster, is_its_download: bool
    ) -> None:
        """Give the students what the roster says of their submissions, or of their having none."""

    def is_locked(self, person: Person, roster: Roster) -> bool:
        """Return whether the roster says that this person's grade can't be changed."""
        return False

    # Its uploads. These methods are only ever given this LMS's own roster.

    def find_column(self, roster: Roster, title: str, chosen: str | None) -> LmsColumn:
        """Return the column for the grades. Raise a UsageError if the instructor must name it."""
        return LmsColumn(chosen or title)

    def import_file(
        self, roster: Roster | None, columns: Sequence[GradeColumn], rows: Sequence[ImportRow]
    ) -> Uploads:
        """Make the file of grades, or only a note of what it would take to make one."""
        return Uploads()

    def feedback_names(self, students: Sequence[Student], roster: Roster | None) -> dict[str, str]:
        """Return the names of the pages in the zip of feedback, by the students' keys.

        A group has one page, under each member's key. Whoever's page might go to somebody outside
        their group, or to nobody, is left out.
        """
        return {}


class Plain(Lms):
    """No LMS: a file or folder named after each student, and a list with a "student" column."""

    id_titles = ("student",)
    id_kind = LISTED

    def students(self, files: list[File], roster: Roster | None) -> Iterator[Student]:
        for file in files:
            top, *inside = file.parts
            if inside:
                yield Student(key=top, files=[file.at(*inside)])
            else:
                yield Student(key=splitext(top)[0], files=[file])

    def is_its_header(self, titles: set[str]) -> bool:
        return "student" in titles


def group_member(group: Student, name: str, key: str, lms: str = "", lms_id: str = "") -> Student:
    """Make a student of one member of a group, with the group's work. `name` is the group's."""
    return replace(
        group,
        key=key,
        name="",
        lms=lms,
        lms_id=lms_id,
        email="",
        ids={},
        files=list(group.files),
        notes=list(group.notes),
        group=name,
    )


def local_time(text: str) -> str:
    """Convert a date as Moodle or Brightspace writes it to ISO 8601, or else return "".

    It reads English dates like "Mar 2, 2026 930 AM" and "Monday, 2 March 2026, 09:30". A date in
    figures alone is not read, since its day and month could be either way round.
    """
    match = _DATE.fullmatch(" ".join(text.casefold().split()))
    if not match:
        return ""
    hour = int(match["hour"])
    if match["half"]:
        hour = hour % 12 + (12 if match["half"] == "p" else 0)
    day = int(match["day"] or match["day_after"] or 0)
    try:
        month = _MONTHS.index(match["month"][:3]) + 1
        return str(datetime(int(match["year"]), month, day, hour, int(match["minute"])))
    except ValueError:
        return ""
