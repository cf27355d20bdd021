"""The two files of grades that Moodle imports: an assignment's worksheet, and the gradebook's."""

import codecs
import re
from collections import Counter
from collections.abc import Sequence

from grader.classroom.cells import csv_bytes, inert, no_formula, number
from grader.classroom.lms.grades import GradeColumn, ImportRow, Uploads, amount
from grader.classroom.lms.roster import Roster
from grader.classroom.lms.systems.moodle_comments import by_hand, with_comment
from grader.classroom.lms.systems.moodle_worksheet import comments_column
from grader.tables import Cells
from grader.text import first_few

WORKSHEET = "moodle_worksheet.csv"
GRADEBOOK_IMPORT = "moodle_import.csv"

_STALE = (
    "Moodle skips grades that changed after the worksheet was downloaded, so upload it once, and "
    'before the zip. To upload again, download a new worksheet or tick "Allow updating records '
    'that have been modified more recently".'
)


def filled_worksheet(
    roster: Roster, column: int, points: str, rows: Sequence[ImportRow]
) -> Uploads:
    """Return the worksheet as it came, with a grade and a comment wherever there is one."""
    comments = comments_column(roster)
    decimal_mark = "," if re.search(r",\d\d?$", points) else "."
    lines = [_as_text(cells, comments) for cells in roster.rows]
    line_of = {person.id: lines[person.row] for person in roster.people}
    for row in rows:
        cells = line_of[row.student.lms_id]
        cells += [""] * (len(roster.header) - len(cells))
        is_over = float(row.cells[0]) > amount(points)  # Moodle would skip it, and give no grade
        grade = number(amount(points)) if is_over else row.cells[0]
        cells[column] = grade.replace(".", decimal_mark)
    notes = [_STALE]
    if comments is not None:
        notes += _write_comments(roster, lines, comments, rows)
    if comments is None and any(row.comment for row in rows):
        notes.append('The worksheet has no "Feedback comments" column, so it holds only grades.')
    return Uploads({WORKSHEET: codecs.BOM_UTF8 + csv_bytes(lines, roster.delimiter)}, notes)


def gradebook_import(columns: Sequence[GradeColumn], rows: Sequence[ImportRow]) -> Uploads:
    """Make the file for Grades > Import, which knows people by email, not by participant id."""
    if not any(grade.student.email for column in columns for grade in column.grades):
        advice = 'To import into the gradebook, Moodle needs worksheets with "Email address".'
        return Uploads(notes=[advice])
    lines = [["Email address", *(inert(column.target.title) for column in columns)]]
    sharing = Counter(grade.student.email.casefold() for grade in columns[0].grades)
    unclear = []
    for row in rows:
        if row.student.email and sharing[row.student.email.casefold()] == 1:
            lines.append([inert(row.student.email), *row.cells])
        else:
            unclear.append(row.student.key)
    maxima = ", ".join(f"{each.target.title} {number(each.max_score)}" for each in columns)
    notes = [
        f"Moodle doesn't scale {GRADEBOOK_IMPORT}, so give its grade items these maxima: {maxima}.",
        "Map each column to its grade item as you import. It overrides an assignment's grades.",
    ]
    if unclear:
        notes.append(f"Not in it, for want of an email of their own: {first_few(unclear, 5)}.")
    return Uploads({GRADEBOOK_IMPORT: csv_bytes(lines)}, notes)


def _write_comments(
    roster: Roster, lines: Cells, column: int, rows: Sequence[ImportRow]
) -> list[str]:
    """Put the comments into the lines, and return a note on those that a person had written.

    Moodle imports the comment of every line, also where there is no grade.
    """
    ours = {row.student.lms_id: row.comment for row in rows}
    typed_for = []
    for person in roster.people:
        cells, comment = lines[person.row], ours.get(person.id, "")
        if column < len(cells):
            if by_hand(cells[column], comment.splitlines()):
                typed_for.append(person.name or person.id)
            cells[column] = with_comment(cells[column], comment)
    if not typed_for:
        return []
    return [
        "Uploading keeps the text of comments that were typed in Moodle, but not their links, "
        f"pictures or styles: {first_few(typed_for, 3)}. To keep those, delete their column first."
    ]


def _as_text(cells: list[str], comments: int | None) -> list[str]:
    """Escape formulas in a row, since students write their own names and online text.

    The comment and any "-" stay as they are, because Moodle reads those back.
    """
    return [
        cell if index == comments or cell == "-" else no_formula(cell)
        for index, cell in enumerate(cells)
    ]
