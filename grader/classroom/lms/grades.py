"""Grades on their way to an LMS, and the column that they go to."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from grader.classroom.cells import number
from grader.classroom.lms.roster import Roster
from grader.classroom.records import Student
from grader.errors import UsageError


@dataclass(frozen=True)
class LmsColumn:
    """Where the grades go in the LMS. It is settled before anything is graded."""

    title: str
    index: int | None = None  # among the roster's columns, if it is one of them
    points: str = ""  # what the LMS marks out of, as it spells it

    def out_of(self, max_score: float) -> float:
        """Return the LMS's maximum, or the exercise's where the LMS gives none."""
        return amount(self.points) or max_score

    def scaled(self, score: float, max_score: float) -> str:
        """Return the score on the LMS's scale, as the text of a cell."""
        out_of = self.out_of(max_score)
        if max_score in (0, out_of):
            return number(score)
        return number(round(score / max_score * out_of, 2))


@dataclass(frozen=True)
class Grade:
    """One student's grade. With no score and no excuse, what the LMS has is left as it is."""

    student: Student
    score: float | None = None  # on the exercise's scale
    excused: bool = False
    comment: str = ""  # plain text, which the student will read
    has_penalty: bool = False  # for lateness
    locked: bool = False  # the LMS's own grade must stay


@dataclass(frozen=True)
class GradeColumn:
    """The grades for one column of the LMS."""

    target: LmsColumn
    max_score: float
    grades: Sequence[Grade]


@dataclass(frozen=True)
class ImportRow:
    """One person's line of an import file."""

    student: Student
    cells: list[str]  # one for each column, on the LMS's scale
    comment: str


@dataclass(frozen=True)
class Uploads:
    """Files for an LMS, by name, and what the instructor should know before uploading them."""

    files: dict[str, bytes] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def column_called(roster: Roster, wanted: str, names: dict[int, str], required: bool) -> int | None:
    """Return the index of the roster's column with the wanted name.

    `names` has the candidates' titles without the LMS's additions. Several matches raise a
    UsageError, and so does none if the column is `required`.
    """
    header = roster.header
    found = [
        index
        for index, name in names.items()
        if wanted.casefold() in (name.casefold(), header[index].casefold())
    ]
    if len(found) > 1 or (required and not found):
        titles = ", ".join(header[index] for index in names)
        raise UsageError(
            f"{roster.path} has {'several columns' if found else 'no column'} called {wanted!r}. "
            f"Name the one for the grades with --column. It has: {titles}."
        )
    return found[0] if found else None


def column_in_points(roster: Roster, index: int, points: str) -> LmsColumn:
    """Return the roster's column. Raise a UsageError unless the LMS marks it out of a number."""
    title = roster.header[index]
    if not amount(points):
        raise UsageError(
            f"{roster.path} has {points!r} where the points for {title!r} belong. "
            "Have the LMS grade the assignment in points, and download the file again."
        )
    return LmsColumn(title=title, index=index, points=points)


def column_like(roster: Roster, pattern: re.Pattern[str], title: str, chosen: bool) -> LmsColumn:
    """Find the column for this title, where a header holds each column's `name` and `points`."""
    matches = {at: m for at, text in enumerate(roster.header) if (m := pattern.fullmatch(text))}
    names = {index: match["name"] for index, match in matches.items()}
    index = column_called(roster, title, names, required=chosen and bool(names))
    if index is None:
        return LmsColumn(title)
    return LmsColumn(roster.header[index], index, matches[index]["points"] or "")


def amount(cell: str) -> float:
    """Parse an LMS's maximum, or return 0 if it is no number.

    A maximum has at most two decimals, so a separator before three digits groups thousands.
    """
    match = re.fullmatch(r"(\d+(?:[.,\s]\d{3})*)(?:[.,](\d\d?))?", cell)
    if not match:
        return 0
    whole = re.sub(r"\D", "", match[1])
    decimals = match[2] or "0"
    return float(f"{whole}.{decimals}")
