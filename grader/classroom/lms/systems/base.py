"""What an LMS has to say for itself. Each leaves out the routes that it doesn't have."""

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
    """One system's download, roster and uploads."""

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
        """Whether it gives such a name to a file or folder at the top of its download."""
        return False

    def students(self, files: list[File]) -> Iterator[Student]:
        """Whose the files that it owns are. Students with one key are joined afterwards."""
        return iter(())

    def find(self, student: Student, directory: Directory) -> set[Person]:
        """Everyone who one of its students could be, on its own roster or on another."""
        lms = directory.roster.lms
        if lms and lms == self.name:
            return directory.with_id(student.lms_id)
        if lms:  # one LMS's ids mean nothing in another's roster
            return directory.called(student.key, student.name)
        return directory.called(student.key, student.name, student.lms_id)

    # Its roster

    def is_its_header(self, titles: set[str]) -> bool:
        """The titles are in lower case."""
        return False

    def are_its_rows(self, rows: Cells) -> bool:
        """For a roster whose header no LMS knows."""
        return False

    def id_in(self, cell: str) -> str:
        """The id in a cell of the roster, or nothing if the row is not a person's."""
        return cell

    def identify(self, students: list[Student], roster: Roster) -> list[Student]:
        """Settle what only the roster can, before anyone is matched: who is in a group, say."""
        return students

    def key(self, person: Person) -> str:
        """What the download would have called them, so that a late file finds the same row."""
        return person.id

    def read_status(self, student: Student, person: Person, roster: Roster) -> None:
        """Give the student what the roster says of their submission."""

    # Its uploads. A roster that these are given is this LMS's.

    def find_column(self, roster: Roster, title: str, chosen: str | None) -> LmsColumn:
        """Raises UsageError if the instructor has to name it."""
        return LmsColumn(chosen or title)

    def import_file(
        self, roster: Roster | None, columns: Sequence[GradeColumn], rows: Sequence[ImportRow]
    ) -> Uploads:
        """The file, or only a note of what it would take to write one."""
        return Uploads()

    def feedback_name(self, student: Student, roster: Roster | None) -> str:
        """A page's name in the zip. Empty if the LMS might give it to anyone else, or to nobody."""
        return ""


class Plain(Lms):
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
    """Of one student's attempts the latest counts, and is never mixed with another."""
    if len(attempts) == 1:
        return attempts[0]
    if not all(attempt.submitted for attempt in attempts):
        attempts[0].doubt = f"Which of {len(attempts)} attempts is the latest can't be told."
        return attempts[0]
    student = max(attempts, key=lambda attempt: attempt.submitted)
    student.notes.append(f"This is the latest of {len(attempts)} attempts.")
    return student


def member(group: Student, name: str, key: str, lms: str, person: Person) -> Student:
    """A student of their own, with the work of the group that has this name."""
    return Student(key=key, lms=lms, lms_id=person.id, files=list(group.files), group=name)


def local_time(text: str) -> str:
    """In ISO 8601, or empty if it is unlike "Mar 2, 2026 930 AM" and "Monday, 2 March 2026, 09:30".

    A date in figures alone is not read, since its day and month could be either way round.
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
