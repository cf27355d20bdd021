"""The records that every part of this package shares: a student, a check and the exercise."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from msgspec import Struct

from grader.submission.files import File

NOTHING_HANDED_IN = "Nothing was handed in."


@dataclass(slots=True)
class Student:
    """One member of the class and their files, as the download and the roster describe them."""

    key: str  # unique in the class. It holds the name, so another download may change it
    name: str = ""
    lms: str = ""  # the LMS that `lms_id` belongs to
    lms_id: str = ""
    late: bool | None = None  # None where the LMS doesn't say
    submitted: str = ""  # in ISO 8601, with an offset only if the LMS gives one
    files: list[File] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    doubt: str = ""  # why a person must look before anything is graded
    late_seconds: int | None = None  # by the LMS's own due time, where it says how late
    group: str = ""  # each member of a group is a student, with the group's files
    email: str = ""
    attachment: str = ""  # Canvas's id of a file that was handed in, which feedback must name
    roster_id: str = ""  # of the person on the roster, whether or not that is an LMS's

    @property
    def submitted_at(self) -> datetime | None:
        """When the work was handed in. A time without a zone is on the LMS's clock."""
        return datetime.fromisoformat(self.submitted) if self.submitted else None

    @property
    def identity(self) -> str:
        """A name for this person that holds in every assignment of a course, as a key may not."""
        if self.lms == "moodle" and self.email:  # it numbers people anew for each assignment
            return self.email.casefold()
        if self.lms_id and self.lms != "moodle":
            return f"{self.lms}:{self.lms_id.casefold()}"
        return self.key


class ListedCheck(NamedTuple):
    """A check as a class's tables list it, without the means to run it."""

    name: str
    kind: str
    hidden: bool
    id: str
    points: float
    criterion: str = ""  # what a person marks a rubric item by


class ExerciseInfo(Struct, frozen=True, kw_only=True):
    """What the outputs need to know of the exercise, and of the command that graded it."""

    exercise: str
    title: str
    course: str = ""  # the course's folder
    checks: list[ListedCheck]
    max_score: float  # including the items that are left to a person
    self_study: bool = False  # then nothing is hidden from the students
    column: str | None = None  # the LMS's column that --column named
    roster_path: str = ""
    roster: bytes = b""  # the file's content, as it was for this run
