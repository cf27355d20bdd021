"""Making the gradebook of several exercises, from start to finish."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from grader.classroom.lms.grades import Grade, GradeColumn, Uploads
from grader.classroom.lms.roster import Roster
from grader.classroom.lms.roster_file import read_roster, stored_roster
from grader.classroom.lms.uploads import UPLOAD_FILES, find_lms_column, import_files
from grader.classroom.outputs.grades_file import set_edits_aside
from grader.classroom.records import Student
from grader.classroom.storage.reports import REPORTS_FILE
from grader.classroom.term.people import Member, enrolled, members_of, note_namesakes
from grader.classroom.term.sheets import GradeSheet, is_class_folder, read_sheets
from grader.classroom.term.table import GradebookLine, gradebook_csv, summary_lines
from grader.classroom.term.totals import EXCUSED, UNMATCHED, Part, score_or_reason, weighted_total
from grader.classroom.term.weights import parts_of
from grader.errors import UsageError
from grader.storage import write_whole

GRADEBOOK_FILE = "gradebook.csv"


@dataclass(frozen=True)
class GradebookOptions:
    """The options of `grade gradebook`."""

    folders: Sequence[Path]
    out: Path
    weights: Sequence[str] = ()
    drop_lowest: int = 0
    never_drop: Sequence[str] = ()
    missing_as_zero: bool = False
    roster: Path | None = None
    column: str | None = None


def write_gradebook(options: GradebookOptions) -> list[str]:
    """Write the table and the LMS's import file, and return what to tell the instructor."""
    out = options.out
    if is_class_folder(out):
        raise UsageError(f"{out} holds one exercise's grades. Use another --out.")
    sheets = read_sheets(options.folders)
    parts = parts_of(sheets, options.weights, options.never_drop)
    members = members_of(sheets)
    roster = read_roster(options.roster) if options.roster else None
    if roster:
        members = enrolled(members, roster)
    else:
        roster = _newest_roster(sheets, members)
    note_namesakes(members)
    lines = [_line(member, parts, options) for member in members]
    uploads = _uploads(sheets, lines, roster, options.column)
    table = gradebook_csv(parts, lines)

    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"The folder {out} can't be made: {error.strerror}.") from error
    edits = set_edits_aside(out / GRADEBOOK_FILE, table)
    files = {GRADEBOOK_FILE: table, **uploads.files}
    for name, content in files.items():
        write_whole(out / name, content)
    for path in (out / name for name in UPLOAD_FILES if name not in files):
        if not (options.roster and path.resolve() == options.roster.resolve()):
            path.unlink(missing_ok=True)
    wrote = f"Wrote {' and '.join(files)} in {out}"
    return [*summary_lines(parts, lines), *uploads.notes, *edits, wrote]


def _newest_roster(sheets: Sequence[GradeSheet], members: list[Member]) -> Roster | None:
    """Return the roster of the exercise that was graded last, and give the members its ids.

    Those are the ids to import by.
    """
    listed = [sheet for sheet in sheets if sheet.info.roster]
    if not listed:
        return None
    newest = max(listed, key=lambda sheet: (sheet.path / REPORTS_FILE).stat().st_mtime)
    for member in members:
        if row := member.rows.get(newest.name):
            member.student = row.student
        elif member.student.lms == "moodle":  # in this worksheet, their id may be someone else's
            member.student = replace(member.student, lms_id="")
    return stored_roster(newest.info)


def _line(member: Member, parts: Sequence[Part], options: GradebookOptions) -> GradebookLine:
    scores = {
        part.name: score_or_reason(member.rows.get(part.name), options.missing_as_zero)
        for part in parts
    }
    scores |= dict.fromkeys(member.unmatched, UNMATCHED)
    return GradebookLine(member, scores, weighted_total(scores, parts, options.drop_lowest))


def _uploads(
    sheets: Sequence[GradeSheet],
    lines: list[GradebookLine],
    roster: Roster | None,
    column: str | None,
) -> Uploads:
    """Make the LMS's file, with a column for each exercise, or with the total in `column`."""
    if column:
        grades = [Grade(line.member.student, line.total.percent) for line in lines]
        target = find_lms_column(roster, column, column)
        return import_files(roster, [GradeColumn(target, 100, grades)])
    columns = []
    titles = Counter(sheet.info.title for sheet in sheets)
    for sheet in sheets:
        title = sheet.info.title if titles[sheet.info.title] == 1 else sheet.name
        # In Moodle the exercise's --column named a worksheet's column, and not an assignment.
        chosen = None if roster and roster.lms == "moodle" else sheet.info.column
        target = find_lms_column(roster, title, chosen, several=True)
        grades = [_grade(line.member.student, line.scores[sheet.name]) for line in lines]
        columns.append(GradeColumn(target, sheet.info.max_score, grades))
    return import_files(roster, columns)


def _grade(student: Student, score: float | str) -> Grade:
    if isinstance(score, str):
        return Grade(student, excused=score == EXCUSED)
    return Grade(student, score)
