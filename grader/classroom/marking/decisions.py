"""What the instructor has decided about a class: the marks, and the late policy."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from grader.classroom.marking.final import GradebookRow, final_grade
from grader.classroom.marking.given_on import GIVEN_ON_FILE, read_given_on
from grader.classroom.marking.late_file import LATE_FILE, read_late_policy
from grader.classroom.marking.marks import MARKS_FILE, Mark, MarkSheet
from grader.classroom.marking.names import ItemNames, StudentNames
from grader.classroom.records import ExerciseInfo, Student
from grader.errors import GraderError, UsageError
from grader.storage import write_whole
from grader.text import count


class Decisions:
    """The instructor's files as they are now.

    Making one raises a UsageError that lists every problem in them.
    """

    def __init__(self, folder: Path, info: ExerciseInfo, students: Sequence[Student]) -> None:
        self._folder, self._info = folder, info
        self._given_on = read_given_on(folder)
        renamed = self._given_on.follow(students)
        names = StudentNames(students, former=self._given_on.shown, renamed=renamed)
        problems = [*_misnamed(folder, MARKS_FILE), *_misnamed(folder, LATE_FILE)]
        try:
            self._sheet = MarkSheet(folder / MARKS_FILE, names, info.checks)
        except UsageError as error:
            problems.append(str(error))
        try:
            self._policy = read_late_policy(folder, names, students)
        except UsageError as error:
            problems.append(str(error))
        if problems:
            raise UsageError("\n".join(problems))
        self._items: dict[str, set[str]] = defaultdict(set)  # that each student may have a mark on
        for student, item in self._sheet.marks:
            self._items[student].add(item)
        policy = self._policy
        named = {*self._items, *policy.extensions, *policy.submitted, *policy.excused}
        self.departed = sorted(named - {student.key for student in students})

    def apply(self, row: GradebookRow) -> GradebookRow:
        """Return the row with its final grade."""
        marks = {}
        for item in self._items.get(row.student.key, ()):
            if mark := self.mark(row, item):
                marks[item] = mark
        out_of, checks = self._info.max_score, self._info.checks
        final = final_grade(row.student, row.report, marks, self._policy, out_of, checks)
        return replace(row, final=final)

    def mark(self, row: GradebookRow, item: str) -> Mark | None:
        """Return the student's mark on an item, which is a check's id or TOTAL."""
        place = row.student.key, item
        if (mark := self._sheet.marks.get(place)) is None:
            return None
        is_stale = self._given_on.work(place, mark) not in (None, row.work)
        return replace(mark, stale=True) if is_stale else mark

    def set_mark(self, row: GradebookRow, item: str, points: str, comment: str) -> None:
        """Give a mark on the row's present work. It is not saved until `save_marks`."""
        place = row.student.key, item
        self._sheet.set(*place, points, comment)
        self._items[row.student.key].add(item)
        if mark := self._sheet.marks.get(place):
            self._given_on.stamp(place, mark, row.work)

    def save_marks(self) -> None:
        """Write marks.csv. The caller must hold `marks_lock` from before the files were read."""
        path = self._sheet.path
        try:
            write_whole(path.resolve(), self._sheet.content())  # a link to a backup stays a link
        except OSError as error:
            raise UsageError(
                f"{path} can't be written: {error.strerror}. Is it open in a spreadsheet?"
            ) from error
        write_whole(self._folder / GIVEN_ON_FILE, self._given_on.content())

    def worth_notes(self) -> Iterator[str]:
        """Yield a note for each marked item whose worth changed, as 4 of 4 may now be 4 of 8."""
        marks = self._sheet.marks
        marked = Counter(item for (_, item), mark in marks.items() if mark.points is not None)
        names = ItemNames(self._info.checks)
        for item, worth in self._sheet.worth.items():
            before = self._given_on.worth.get(item, worth)
            if marked[item] and before != worth:
                yield (
                    f"`{names.spelling(item)}` was out of {before:g}, and is now out of {worth:g}. "
                    f"Marks are not scaled, so check its {count(marked[item], 'mark')}."
                )

    def note_work(self, rows: Sequence[GradebookRow]) -> None:
        """Record each student's present work as the work that new marks are about.

        The caller must hold `marks_lock` from before the files were read.
        """
        self._given_on.worth = self._sheet.worth
        self._given_on.show({row.student.key: row.work for row in rows}, self._sheet.marks)
        write_whole(self._folder / GIVEN_ON_FILE, self._given_on.content())


def refuse_decisions_in(parent: Path) -> None:
    """Raise a UsageError if a folder of class folders has a marks.csv or a late.yaml.

    They would not be read there.
    """
    for path in (parent / MARKS_FILE, parent / LATE_FILE):
        if path.exists():
            raise UsageError(
                f"{path} is not read there. Move it into the folder of each exercise that it is "
                f"for, as {parent / 'EXERCISE' / path.name}."
            )


def _misnamed(folder: Path, name: str) -> Iterator[str]:
    """Yield a complaint about each file, such as late.yml, that may be meant for this one.

    To pass it over in silence would give wrong grades.
    """
    if (folder / name).exists():
        return
    for path in sorted(folder.iterdir()):
        is_alike = path.name.casefold().split(".")[0] == name.split(".")[0]
        if is_alike and path.is_file() and path.name != GIVEN_ON_FILE:
            yield f"{path} is not read. Save it as {name}, or move it away."


@contextmanager
def marks_lock(folder: Path) -> Iterator[None]:
    """Lock the marks against every other thread and process.

    The lock is SQLite's, which is the same on every system.
    """
    with closing(sqlite3.connect(folder / ".marks.lock", timeout=30)) as database:
        try:
            database.execute("PRAGMA journal_mode = OFF")
            database.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            raise GraderError(f"The marks in {folder} can't be changed now: {error}.") from error
        yield
