"""Which work each mark was given on, and out of what. It is kept beside the instructor's file."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from grader.classroom.identity import anonymous_ids, lasting_ids
from grader.classroom.marking.final import GradebookRow
from grader.classroom.marking.marks import Mark, Place
from grader.classroom.records import Student
from grader.errors import UsageError
from grader.report.json import to_json
from grader.storage import digest

GIVEN_ON_FILE = "marks.given-on.json"
WORK_CHANGED = "the work has changed"


class _Stamp(Struct, frozen=True, array_like=True):
    mark: str  # a hash of the points and the comment: changing either counts as a new mark
    work: str
    worth: float | None = None  # of its item. None stands for the worth as last graded


class GivenOn(Struct):
    """The content of marks.given-on.json.

    A mark that was typed by hand is taken to be about the work that the folder then showed, and
    out of what its item was then worth.
    """

    format: int = 1
    shown: dict[str, str] = {}  # the work of everyone who has been in the class, as last graded
    stamps: dict[str, dict[str, _Stamp]] = {}  # by student and item
    people: dict[str, str] = {}  # who each key has stood for, where that was certain
    worth: dict[str, float] = {}  # of each item, as last graded

    def follow(self, students: Sequence[Student]) -> dict[str, str]:
        """Move the records to the students' present keys, and return the new key for each old.

        A key changes with a student's name, and may change when one who had no work hands some in.
        """
        present = lasting_ids(students)
        latest = {person: key for key, person in self.people.items() if key in self.shown}
        latest |= anonymous_ids(students)
        latest |= {person: key for key, person in present.items()}
        keys = {student.key for student in students}
        renamed = {}
        for old, person in self.people.items():
            if old not in keys and (new := latest.get(person, old)) != old:
                renamed[old] = new
                if old in self.shown:
                    self.shown.setdefault(new, self.shown.pop(old))
                    self.stamps[new] = self.stamps.pop(old, {}) | self.stamps.get(new, {})
        self.people |= present
        return renamed

    def change_since(self, place: Place, mark: Mark, row: GradebookRow, worth: float) -> str:
        """Say what has changed since a mark was given, or return "" if nothing has."""
        stamp = self._stamp_of(place, mark)
        # A stamp from before attachments were kept has the hash of the work without them.
        if stamp and stamp.work not in (row.marked_work, row.work):
            return WORK_CHANGED
        if stamp and mark.points and stamp.worth is not None and round(stamp.worth - worth, 6):
            return f"it was out of {stamp.worth:g}, and is now out of {worth:g}"
        return ""

    def stamp(self, place: Place, mark: Mark, work: str, worth: float | None) -> None:
        """Note that the mark was given on this work, and out of so many points."""
        student, item = place
        self.stamps.setdefault(student, {})[item] = _Stamp(_hash(mark), work, worth)

    def places_of(self, student: str, marks: Sequence[Mark]) -> dict[Place, Mark]:
        """Return those of these marks that were stamped for a student, each by its place."""
        hashed = {_hash(mark): mark for mark in marks}
        stamps = self.stamps[student].items()
        return {(student, item): hashed[each.mark] for item, each in stamps if each.mark in hashed}

    def show(
        self, works: Mapping[str, str], worth: dict[str, float], marks: Mapping[Place, Mark]
    ) -> None:
        """Record each student's new work, and each item's worth. The marks stay with the old."""
        for (student, item), mark in marks.items():
            old = self._stamp_of((student, item), mark) or _Stamp("", works.get(student, ""))
            # Points that wouldn't have fitted the old worth were typed for the new.
            was_worth = old.worth if old.worth and (mark.points or 0) <= old.worth else worth[item]
            self.stamp((student, item), mark, old.work, was_worth)
        self.shown.update(works)
        self.worth = worth

    def _stamp_of(self, place: Place, mark: Mark) -> _Stamp | None:
        """Return what a mark was given on, or None if no work of the student's was shown yet."""
        student, item = place
        stamp = self.stamps.get(student, {}).get(item)
        if stamp and stamp.mark == _hash(mark):
            return stamp if stamp.worth else _Stamp(stamp.mark, stamp.work, self.worth.get(item))
        if student in self.shown:
            return _Stamp(_hash(mark), self.shown[student], self.worth.get(item))
        return None

    def content(self) -> bytes:
        """Return the bytes of the file."""
        return f"{to_json(self)}\n".encode()


def read_given_on(folder: Path) -> GivenOn:
    """Read a folder's marks.given-on.json, or return an empty record if it has none."""
    path = folder / GIVEN_ON_FILE
    try:
        return msgspec.json.decode(path.read_bytes(), type=GivenOn)
    except FileNotFoundError:
        return GivenOn()
    except msgspec.DecodeError as error:
        raise UsageError(
            f"{path} is damaged: {error}. Restore it, or delete it to take every mark as given "
            "on the present work."
        ) from error


def _hash(mark: Mark) -> str:
    return digest(mark.points, mark.comment)[:16]
