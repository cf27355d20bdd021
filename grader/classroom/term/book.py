"""Making the gradebook of several exercises, from start to finish."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.classroom.lms.grades import Grade, GradeColumn, LmsColumn
from grader.classroom.lms.roster import Roster
from grader.classroom.lms.roster_file import read_roster, stored_roster
from grader.classroom.lms.uploads import UPLOAD_FILES, find_lms_column, import_files
from grader.classroom.outputs.grades_file import is_unedited_old_table
from grader.classroom.outputs.own_files import OwnFiles
from grader.classroom.records import is_excusal
from grader.classroom.storage.folder import make_folder
from grader.classroom.storage.reports import REPORTS_FILE
from grader.classroom.term.absence import note_unmatched
from grader.classroom.term.people import Member, enrolled, members_of, take_ids
from grader.classroom.term.sheets import GradeSheet, is_class_folder, read_sheets
from grader.classroom.term.table import GradebookLine, gradebook_csv, summary_lines
from grader.classroom.term.totals import EXCUSED, UNMATCHED, Part, score_or_reason, weighted_total
from grader.classroom.term.weights import parts_of
from grader.errors import UsageError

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
    newest = _newest_with_roster(sheets)
    if options.roster:
        roster: Roster | None = read_roster(options.roster)
    else:
        roster = stored_roster(newest.info) if newest else None
    members = members_of(sheets, roster)
    if roster and options.roster:
        members = _enrolled(members, roster)
    elif roster and newest:
        take_ids(members, newest, roster)
    note_unmatched(members, sheets, roster)
    targets = _targets(sheets, roster, must_be_clear=not options.column)
    lines = [_line(member, parts, roster, targets, options) for member in members]
    if options.column:
        columns = [_totals(lines, find_lms_column(roster, options.column, options.column))]
    else:
        columns = [_scores(lines, sheet, targets[sheet.name]) for sheet in sheets]
    uploads = import_files(roster, columns, is_current=bool(options.roster))
    table = gradebook_csv(parts, lines)

    make_folder(out)
    files = {GRADEBOOK_FILE: table, **uploads.files}
    edits = _write(out, files, options.roster)
    wrote = f"Wrote {' and '.join(files)} in {out}"
    return [*summary_lines(parts, lines), *uploads.notes, *edits, wrote]


def _write(out: Path, files: dict[str, bytes], roster: Path | None) -> list[str]:
    """Write the files, remove earlier uploads, and return notes on what was kept aside."""
    own = OwnFiles(out)
    if is_unedited_old_table(out / GRADEBOOK_FILE, files[GRADEBOOK_FILE], {}):
        own.upgrade(UPLOAD_FILES)
        own.adopt(GRADEBOOK_FILE)
    for name, content in files.items():
        own.write(name, content)
    for name in UPLOAD_FILES:
        if name not in files and not (roster and (out / name).resolve() == roster.resolve()):
            own.remove(name)
    own.tidy()
    return own.take_notes()


def _newest_with_roster(sheets: Sequence[GradeSheet]) -> GradeSheet | None:
    listed = [sheet for sheet in sheets if sheet.info.roster]
    return max(listed, key=lambda sheet: (sheet.path / REPORTS_FILE).stat().st_mtime, default=None)


def _enrolled(members: list[Member], roster: Roster) -> list[Member]:
    found = enrolled(members, roster)
    if not any(member.person and member.rows for member in found):
        raise UsageError(
            f"Nobody in {roster.path} matches a student, such as {members[0].student.key!r}. "
            "Is it the roster of this course?"
        )
    return found


def _targets(
    sheets: Sequence[GradeSheet], roster: Roster | None, must_be_clear: bool
) -> dict[str, LmsColumn]:
    """Return the LMS's column for each sheet. One that is not clear may count as a new one."""
    targets = {}
    titles = Counter(sheet.info.title for sheet in sheets)
    for sheet in sheets:
        title = sheet.info.title if titles[sheet.info.title] == 1 else sheet.name
        # In Moodle the exercise's --column named a worksheet's column, and not an assignment.
        chosen = None if roster and roster.lms == "moodle" else sheet.info.column
        try:
            targets[sheet.name] = find_lms_column(roster, title, chosen, several=True)
        except UsageError:
            if must_be_clear:
                raise
            targets[sheet.name] = LmsColumn(title)
    return targets


def _line(
    member: Member,
    parts: Sequence[Part],
    roster: Roster | None,
    targets: Mapping[str, LmsColumn],
    options: GradebookOptions,
) -> GradebookLine:
    scores: dict[str, float | str] = {}
    for part in parts:
        row, column = member.rows.get(part.name), targets[part.name].index
        in_lms = row.student.lms_grade if row else ""
        if roster and member.person and column is not None:
            listed = roster.cell(member.person.row, column)
            in_lms = listed if options.roster else in_lms or listed
        is_unmatched = part.name in member.unmatched and not is_excusal(in_lms)
        score = score_or_reason(row, options.missing_as_zero, in_lms)
        scores[part.name] = UNMATCHED if is_unmatched else score
    return GradebookLine(member, scores, weighted_total(scores, parts, options.drop_lowest))


def _totals(lines: list[GradebookLine], target: LmsColumn) -> GradeColumn:
    grades = []
    for line in lines:
        student, rows = line.member.student, line.member.rows.values()
        has_penalty = any(row.final.penalty for row in rows)
        grades.append(
            Grade(student, line.total.percent, has_penalty=has_penalty, locked=student.locked)
        )
    return GradeColumn(target, 100, grades)


def _scores(lines: list[GradebookLine], sheet: GradeSheet, target: LmsColumn) -> GradeColumn:
    grades = []
    for line in lines:
        student, score = line.member.student, line.scores[sheet.name]
        row = line.member.rows.get(sheet.name)
        if isinstance(score, str):
            grades.append(Grade(student, excused=score == EXCUSED))
        else:
            has_penalty, locked = (
                (bool(row.final.penalty), row.student.locked) if row else (False, False)
            )
            grades.append(Grade(student, score, has_penalty=has_penalty, locked=locked))
    return GradeColumn(target, sheet.info.max_score, grades)
