"""What the instructor has decided about a class: the marks, and the late policy."""

import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from textwrap import shorten

from grader.classroom.cells import number
from grader.classroom.marking.final import GradebookRow, final_grade
from grader.classroom.marking.given_on import GIVEN_ON_FILE, read_given_on
from grader.classroom.marking.history import HISTORY_FILE, MarkHistory
from grader.classroom.marking.late_file import LATE_FILE, read_late_policy
from grader.classroom.marking.marks import MARKS_FILE, Mark, MarkSheet, Place
from grader.classroom.marking.names import ItemNames, StudentNames
from grader.classroom.marking.old_marks import old_marks
from grader.classroom.records import ExerciseInfo, Student
from grader.errors import GraderError, UsageError
from grader.storage import file_version, write_whole
from grader.text import count, shell_word


class LostMarks(UsageError):
    """Marks that were applied are no longer in marks.csv."""

    def __init__(self, losses: str, folder: Path) -> None:
        review = f"grade review {shell_word(folder)}"
        super().__init__(
            f"{losses}\nTo put back what was lost: {review} --restore-marks\n"
            f"If you meant it: {review} --accept-edits\n"
            f"`grade class` takes these options too. Every earlier mark is in {HISTORY_FILE}."
        )
        self.losses = losses


class Decisions:
    """The instructor's files as they are now.

    Making one raises a UsageError that lists every problem in them. Its maker must hold
    `marks_lock` until the last call that writes.
    """

    def __init__(
        self,
        folder: Path,
        info: ExerciseInfo,
        students: Sequence[Student],
        restore: bool | None = None,
    ) -> None:
        """Read the files, and add their new marks to the history.

        Marks that have gone from marks.csv raise `LostMarks`, unless `restore` says whether to put
        them back.
        """
        self._folder, self._info = folder, info
        self._given_on = read_given_on(folder)
        earlier = {} if (folder / HISTORY_FILE).exists() else old_marks(folder, self._given_on)
        renamed = self._given_on.follow(students)
        known = [*students, *(each.student for each in info.former)]
        names = StudentNames(known, former=self._given_on.shown, renamed=renamed)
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
        self._history = MarkHistory(folder, renamed)
        for (student, item), mark in earlier.items():
            self._history.add((renamed.get(student, student), item), mark)
        self._settle_lost_marks({*self._given_on.shown, *(each.key for each in students)}, restore)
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
        """Return the student's mark on an item, which is a check's id, TOTAL or BONUS."""
        place = row.student.key, item
        if (mark := self._sheet.marks.get(place)) is None:
            return None
        worth = self._sheet.worth[item]
        return replace(mark, stale=self._given_on.change_since(place, mark, row, worth))

    def comments_so_far(self, student: str, item: str) -> list[str]:
        """Return every comment that the student has had on an item."""
        return [mark.comment for mark in self._history.versions((student, item))]

    def marker_of(self, student: str, item: str) -> str:
        """Return who gave the student's mark on an item, or "" if that is not known."""
        return self._history.markers.get((student, item), "")

    def set_mark(
        self, row: GradebookRow, item: str, points: str, comment: str, confirm: bool, marker: str
    ) -> None:
        """Give a mark on the row's present work. It is not saved until `save_marks`.

        Without `confirm`, it is a stale mark that is put back, and it stays stale.
        """
        place = row.student.key, item
        self._sheet.set(*place, points, comment)
        self._items[row.student.key].add(item)
        mark = self._sheet.marks.get(place, Mark())
        was_signed = self.marker_of(*place)
        self._history.add(place, mark, marker)
        if marker or was_signed:
            self._sheet.sign(place, self.marker_of(*place))
        work = row.marked_work if confirm else "other work"
        self._given_on.stamp(place, mark, work, self._sheet.worth[item])

    def save_marks(self) -> None:
        """Write marks.csv, and the records beside it."""
        path = self._sheet.path
        try:
            write_whole(path.resolve(), self._sheet.content())  # a link to a backup stays a link
        except OSError as error:
            raise UsageError(
                f"{path} can't be written: {error.strerror}. Is it open in a spreadsheet?"
            ) from error
        self._history.save()
        write_whole(self._folder / GIVEN_ON_FILE, self._given_on.content())

    def note_work(self, rows: Sequence[GradebookRow]) -> None:
        """Record each student's present work as the work that new marks are about."""
        works = {row.student.key: row.marked_work for row in rows}
        self._given_on.show(works, self._sheet.worth, self._sheet.marks)
        write_whole(self._folder / GIVEN_ON_FILE, self._given_on.content())

    def _settle_lost_marks(self, students: set[str], restore: bool | None) -> None:
        sheet = self._sheet
        self._history.keep_only(sheet.worth)
        gone = self._history.lost(sheet.marks)
        lost = {place: mark for place, mark in gone.items() if place[0] in students}
        if lost and restore is None:
            raise LostMarks("\n".join(self._say_lost(lost)), self._folder)
        if lost and restore:
            for place, mark in lost.items():
                sheet.put(place, mark)
                sheet.sign(place, self.marker_of(*place))
        for place in (*sheet.marks, *lost):
            self._history.add(place, sheet.marks.get(place, Mark()))
        if lost and restore:
            self.save_marks()
        elif _is_writable(self._folder):
            self._history.save()

    def _say_lost(self, lost: dict[Place, Mark]) -> Iterator[str]:
        names = ItemNames(self._info.checks)
        yield (
            f"{self._sheet.path} has lost {count(len(lost), 'mark')}, as when a spreadsheet saves "
            "an older copy. No grade has changed."
        )
        for (student, item), mark in lost.items():
            present = self._sheet.marks.get((student, item), Mark())
            yield f"  {student}, {names.spelling(item)}: {_said(mark)} has become {_said(present)}"


def _said(mark: Mark) -> str:
    comment = f'"{shorten(mark.comment, 60, placeholder="…")}"' if mark.comment else ""
    return f"{number(mark.points)} {comment}".strip() or "nothing"


def _is_writable(folder: Path) -> bool:
    """Return whether a folder can be changed. One that can't may still join a gradebook."""
    return os.access(folder, os.W_OK)


def decisions_version(folder: Path) -> object:
    """Return something that changes whenever a folder's marks.csv or late.yaml does."""
    return file_version(folder / MARKS_FILE), file_version(folder / LATE_FILE)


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
        if is_alike and path.is_file() and path.name not in (GIVEN_ON_FILE, HISTORY_FILE):
            yield f"{path} is not read. Save it as {name}, or move it away."


@contextmanager
def marks_lock(folder: Path) -> Iterator[None]:
    """Lock the marks against every other thread and process.

    The lock is SQLite's, which is the same on every system.
    """
    if not _is_writable(folder):
        yield
        return
    with closing(sqlite3.connect(folder / ".marks.lock", timeout=30)) as database:
        try:
            database.execute("PRAGMA journal_mode = OFF")
            database.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            raise GraderError(f"The marks in {folder} can't be changed now: {error}.") from error
        yield
