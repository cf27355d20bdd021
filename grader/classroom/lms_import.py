"""The files of grades that an LMS imports."""

import codecs
import re
from collections.abc import Sequence
from dataclasses import dataclass

from grader.classroom.cells import csv_bytes, inert, number
from grader.classroom.gradebook import GradebookRow
from grader.classroom.lms_layouts import Student
from grader.classroom.roster import Roster
from grader.errors import UsageError

CANVAS_FILE = "canvas_import.csv"
MOODLE_FILE = "moodle_worksheet.csv"


@dataclass(frozen=True)
class LmsColumn:
    """Where the grades go in the LMS. It is settled before anything is graded."""

    roster: Roster | None
    title: str
    index: int = 0  # among the roster's columns
    points: str = ""  # what the LMS marks out of, as it spells it

    def out_of(self, max_score: float) -> float:
        """The LMS's maximum, or the exercise's where the LMS gives none."""
        return _amount(self.points) or max_score

    def scaled(self, score: float, max_score: float) -> str:
        """The score on the LMS's scale, as the text of a cell."""
        out_of = self.out_of(max_score)
        if max_score in (0, out_of):
            return number(score)
        return number(round(score / max_score * out_of, 2))


def find_lms_column(roster: Roster | None, title: str, chosen: str | None) -> LmsColumn:
    """Without a column of the exercise's title, Canvas is offered a new assignment."""
    if roster is None or roster.lms not in ("canvas", "moodle"):
        return LmsColumn(roster=None, title=chosen or title)
    header = [name.strip() for name in roster.rows[0]]
    wanted = chosen or ("Grade" if roster.lms == "moodle" else title)
    pattern = re.compile(rf"{re.escape(wanted)}( \(\d+\))?", re.IGNORECASE)
    found = [index for index, name in enumerate(header) if pattern.fullmatch(name)]
    if not found and not chosen and roster.lms == "canvas":
        return LmsColumn(roster=roster, title=title)
    if len(found) != 1:
        raise UsageError(
            f"{roster.path} has {'several columns' if found else 'no column'} called {wanted!r}. "
            f"Name the one for the grades with --column. It has: {', '.join(header)}."
        )
    index = found[0]
    points = _points_possible(roster, index)
    if not _amount(points):
        raise UsageError(
            f"{roster.path} has {points!r} where the points for {header[index]!r} belong. "
            "Have the LMS grade the assignment in points, and download the file again."
        )
    return LmsColumn(roster=roster, title=header[index], index=index, points=points)


def _points_possible(roster: Roster, column: int) -> str:
    first = roster.people()[0].row
    if roster.lms == "moodle":
        return roster.cell(first, roster.column("Maximum Grade") or column + 1)
    # The last row above the students is "Points Possible".
    above = [row for row in range(1, first) if any(roster.rows[row])]
    return roster.cell(above[-1], column) if above else ""


def lms_files(
    rows: Sequence[GradebookRow], max_score: float, column: LmsColumn
) -> dict[str, bytes]:
    """The import file, by name, if the download or the roster shows which LMS it is for."""
    # A blank cell would erase a grade in Canvas, so those without a score are left out.
    grades = [
        (row.student, column.scaled(row.score, max_score))
        for row in rows
        if row.score is not None and row.student.lms_id
    ]
    if column.roster and column.roster.lms == "moodle":
        return {MOODLE_FILE: _moodle(grades, column, column.roster)}
    if any(row.student.lms == "canvas" for row in rows):
        return {CANVAS_FILE: _canvas(grades, column, max_score)}
    return {}


def _canvas(grades: list[tuple[Student, str]], column: LmsColumn, max_score: float) -> bytes:
    copied = ["SIS User ID", "SIS Login ID", "Section"]
    listed = {}
    if roster := column.roster:
        indexes = [roster.column(name) for name in copied]
        for person in roster.people():
            listed[person.id] = [roster.cell(person.row, index) for index in indexes]
    lines = [
        ["Student", "ID", *copied, inert(column.title)],
        ["Points Possible", "", "", "", "", number(column.out_of(max_score))],
    ]
    for student, grade in grades:
        if student.lms == "canvas":
            cells = [student.name or student.key, student.lms_id]
            cells += listed.get(student.lms_id, ["", "", ""])
            lines.append([*map(inert, cells), grade])
    return csv_bytes(lines)


def _moodle(grades: list[tuple[Student, str]], column: LmsColumn, roster: Roster) -> bytes:
    """The worksheet as it came, with a grade wherever there is one."""
    by_id = {student.lms_id: grade for student, grade in grades if student.lms == "moodle"}
    decimal_mark = "," if re.search(r",\d\d?$", column.points) else "."
    lines = [list(cells) for cells in roster.rows]
    for person in roster.people():
        if person.id in by_id:
            cells = lines[person.row]
            cells += [""] * (column.index + 1 - len(cells))
            cells[column.index] = by_id[person.id].replace(".", decimal_mark)
    return codecs.BOM_UTF8 + csv_bytes(lines, roster.delimiter)


def _amount(cell: str) -> float:
    """Both systems write two decimals, so a mark before three digits groups thousands."""
    match = re.fullmatch(r"(\d+(?:[.,\s]\d{3})*)(?:[.,](\d\d?))?", cell)
    if not match:
        return 0
    whole = re.sub(r"\D", "", match[1])
    decimals = match[2] or "0"
    return float(f"{whole}.{decimals}")
