"""The interface of an LMS, its plainest implementation, and helpers for the others."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from posixpath import splitext

from grader.classroom.lms.directory import Directory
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
    roster_is_gradebook = False  # its roster has a column for every assignment
    import_names: tuple[str, ...] = ()  # every file that `import_file` can give
    excused = ""  # the cell that excuses a student, if there is one
    feedback_zip = ""
    feedback_lead = b""  # stands before each page in that zip

    # Its download

    def owns(self, entry: str) -> bool:
        """Return whether this LMS gives such a name to a file or folder at its download's top."""
        return False

    def students(self, files: list[File]) -> Iterator[Student]:
        """Yield the students whose files these are. Those with one key are joined afterwards."""
        return iter(())

    def find(self, student: Student, directory: Directory) -> set[Person]:
        """Return everyone that this student could be, on this LMS's roster or on another."""
        lms = directory.roster.lms
        if lms and lms == self.name:
            return directory.with_id(student.lms_id)
        if lms:  # one LMS's ids mean nothing in another's roster
            return directory.called(student.key, student.name)
        return directory.called(student.key, student.name, student.lms_id)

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

    def key(self, person: Person) -> str:
        """Return the key that a download would give this person.

        Work that they hand in later then finds the same row.
        """
        return person.id

    def read_status(self, student: Student, person: Person, roster: Roster) -> None:
        """Give the student what the roster says of their submission."""

    # Its uploads. These methods are only ever given this LMS's own roster.

    def find_column(self, roster: Roster, title: str, chosen: str | None) -> LmsColumn:
        """Return the column for the grades. Raise a UsageError if the instructor must name it."""
        return LmsColumn(chosen or title)

    def import_file(
        self, roster: Roster | None, columns: Sequence[GradeColumn], rows: Sequence[ImportRow]
    ) -> Uploads:
        """Make the file of grades, or only a note of what it would take to make one."""
        return Uploads()

    def feedback_name(self, student: Student, roster: Roster | None) -> str:
        """Return the name of a student's page in the zip of feedback.

        It is "" if the LMS might give the page to anyone else, or to nobody.
        """
        return ""


class Plain(Lms):
    """No LMS: a file or folder named after each student, and a list with a "student" column."""

    id_titles = ("student",)

    def students(self, files: list[File]) -> Iterator[Student]:
        for file in files:
            top, *inside = file.parts
            if inside:
                yield Student(key=top, files=[file.at(*inside)])
            else:
                yield Student(key=splitext(top)[0], files=[file])

    def is_its_header(self, titles: set[str]) -> bool:
        return "student" in titles


def latest(attempts: list[Student]) -> Student:
    """Return the latest of one student's attempts, which is never mixed with another."""
    if len(attempts) == 1:
        return attempts[0]
    if not all(attempt.submitted for attempt in attempts):
        attempts[0].doubt = f"Which of {len(attempts)} attempts is the latest can't be told."
        return attempts[0]
    student = max(attempts, key=lambda attempt: attempt.submitted)
    student.notes.append(f"This is the latest of {len(attempts)} attempts.")
    return student


def group_member(group: Student, name: str, key: str, lms: str, person: Person) -> Student:
    """Make a student of one member of a group, with the group's files. `name` is the group's."""
    return Student(key=key, lms=lms, lms_id=person.id, files=list(group.files), group=name)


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
