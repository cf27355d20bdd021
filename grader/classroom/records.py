"""The records that every part of this package shares: a student, a check and the exercise."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from msgspec import Struct

from grader.submission.files import File

NOTHING_HANDED_IN = "Nothing was handed in."


def is_excusal(cell: str) -> bool:
    """Return whether a cell of an LMS's gradebook excuses its student."""
    return cell.casefold() in ("ex", "excused", "exempt")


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
    ids: dict[str, str] = field(default_factory=dict)  # any further ids, by identity.py's kinds
    group_id: str = ""  # the number by which the LMS gives one page to a whole group
    earlier_files: list[File] = field(default_factory=list)  # of the attempts before the latest
    due: str = ""  # the LMS's due time for this student, in ISO 8601, where it gives one
    time_doubt: str = ""  # why the LMS's time for this work can't be trusted
    lms_grade: str = ""  # what the roster had in the exercise's column
    locked: bool = False  # the LMS lets no import change that grade

    @property
    def submitted_at(self) -> datetime | None:
        """When the work was handed in. A time without a zone is on the LMS's clock."""
        return datetime.fromisoformat(self.submitted) if self.submitted else None

    @property
    def excused(self) -> bool:
        """Whether the LMS excuses the student from this exercise."""
        return is_excusal(self.lms_grade)


class FormerStudent(NamedTuple):
    """Someone who has left the class. The instructor's files may still name them."""

    key: str
    name: str
    ids: dict[str, str]

    @property
    def student(self) -> Student:
        return Student(self.key, self.name, ids=self.ids)


class ListedCheck(NamedTuple):
    """A check as a class's tables list it, without the means to run it."""

    name: str
    kind: str
    hidden: bool
    id: str
    points: float
    criterion: str = ""  # what a person marks a rubric item by
    question: str | None = None
    extra: bool = False  # the exercise's maximum leaves out its points


class ExerciseInfo(Struct, frozen=True, kw_only=True):
    """What the outputs need to know of the exercise, and of the command that graded it."""

    exercise: str
    title: str
    course: str = ""  # the course's folder
    checks: list[ListedCheck]
    max_score: float  # including the items that are left to a person
    self_study: bool = False  # only in folders from 0.1.0. Nothing is hidden from their students
    column: str | None = None  # the LMS's column that --column named
    roster_path: str = ""
    roster: bytes = b""  # the file's content, as it was for this run
    groups: bytes = b""  # the content of the file that --groups named
    former: list[FormerStudent] = []  # known only to `grade serve`
