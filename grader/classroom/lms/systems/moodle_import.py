"""The two files of grades that Moodle imports: an assignment's worksheet, and the gradebook's."""

import codecs
import html
import re
from collections.abc import Sequence

from grader.classroom.cells import csv_bytes, inert, no_formula, number
from grader.classroom.lms.grades import GradeColumn, ImportRow, Uploads, amount
from grader.classroom.lms.roster import Roster
from grader.text import count, printable

WORKSHEET = "moodle_worksheet.csv"
GRADEBOOK_IMPORT = "moodle_import.csv"

_HEADING = "Marks and feedback:"  # by which a later run knows its own comment from a person's
_STALE = (
    "Moodle skips grades that changed after the worksheet was downloaded, so upload it once, and "
    'before the zip. To upload again, download a new worksheet or tick "Allow updating records '
    'that have been modified more recently".'
)


def filled_worksheet(
    roster: Roster, column: int, points: str, rows: Sequence[ImportRow]
) -> Uploads:
    """Return the worksheet as it came, with a grade and a comment wherever there is one."""
    comments = roster.column("feedback comments")
    decimal_mark = "," if re.search(r",\d\d?$", points) else "."
    lines = [_as_text(cells, comments or len(roster.header) - 1) for cells in roster.rows]
    line_of = {person.id: lines[person.row] for person in roster.people}
    for row in rows:
        cells = line_of[row.student.lms_id]
        cells += [""] * (len(roster.header) - len(cells))
        cells[column] = row.cells[0].replace(".", decimal_mark)
        if comments is not None and row.comment:
            cells[comments] = _with_comment(cells[comments], row.comment)
    notes = [_STALE]
    if comments is None and any(row.comment for row in rows):
        notes.append('The worksheet has no "Feedback comments" column, so it holds only grades.')
    if over := sum(float(row.cells[0]) > amount(points) for row in rows):
        notes.append(f"Moodle will skip {count(over, 'grade')} above its maximum of {points}.")
    return Uploads({WORKSHEET: codecs.BOM_UTF8 + csv_bytes(lines, roster.delimiter)}, notes)


def gradebook_import(columns: Sequence[GradeColumn], rows: Sequence[ImportRow]) -> Uploads:
    """Make the file for Grades > Import, which knows people by email, not by participant id."""
    if not any(grade.student.email for column in columns for grade in column.grades):
        advice = 'To import into the gradebook, Moodle needs worksheets with "Email address".'
        return Uploads(notes=[advice])
    lines = [["Email address", *(inert(column.target.title) for column in columns)]]
    lines += [[inert(row.student.email), *row.cells] for row in rows if row.student.email]
    maxima = ", ".join(f"{each.target.title} {number(each.max_score)}" for each in columns)
    note = (
        f"Moodle doesn't scale {GRADEBOOK_IMPORT}, so give its grade items these maxima: {maxima}."
    )
    return Uploads({GRADEBOOK_IMPORT: csv_bytes(lines)}, [note])


def _as_text(cells: list[str], comments: int) -> list[str]:
    """Escape formulas in a row, since students write their own names and online text.

    The comment and any "-" stay as they are, because Moodle reads those back.
    """
    return [
        cell if index == comments or cell == "-" else no_formula(cell)
        for index, cell in enumerate(cells)
    ]


def _with_comment(earlier: str, comment: str) -> str:
    """Put our comment into a cell, as the HTML that Moodle shows.

    It replaces an earlier run's comment. What a person wrote above that stays.
    """
    by_hand = earlier.partition(_HEADING)[0].removesuffix("<p>")
    text = html.escape(printable(comment), quote=False).replace("\n", "<br>")
    # A spreadsheet may start a cell, and so a formula, after a semicolon. An apostrophe would show.
    text = re.sub(r";(?=\s*[=+\-@])", ";<wbr>", text)
    return f"{by_hand}<p>{_HEADING}<br>{text}</p>"
