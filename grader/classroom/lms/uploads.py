"""The files that an LMS takes back: grades to import, and a zip of feedback."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from grader.classroom.lms.grades import Grade, GradeColumn, ImportRow, LmsColumn, Uploads
from grader.classroom.lms.roster import Roster
from grader.classroom.lms.systems import PLAIN, SYSTEMS
from grader.classroom.lms.systems.base import Lms
from grader.classroom.records import Student, is_excusal
from grader.text import first_few

UPLOAD_FILES = tuple(
    name for lms in SYSTEMS.values() for name in (*lms.import_names, lms.feedback_zip) if name
)
_NAMED = 5  # students in one note


def find_lms_column(
    roster: Roster | None, title: str, chosen: str | None, several: bool = False
) -> LmsColumn:
    """Return the LMS's column for an exercise: the chosen one, or else the one with its title.

    `several` is for a gradebook of several exercises, which a one-assignment roster has no columns
    for.
    """
    lms = SYSTEMS[roster.lms] if roster else PLAIN
    if roster is None or (several and not lms.roster_is_gradebook):
        return LmsColumn(chosen or title)
    return lms.find_column(roster, title, chosen)


def import_files(
    roster: Roster | None, columns: Sequence[GradeColumn], is_current: bool = True
) -> Uploads:
    """Make the file of grades to import, if the download or the roster shows which LMS it is.

    Unless the roster `is_current`, none of its grades is sent back.
    """
    students = [grade.student for column in columns for grade in column.grades]
    lms, roster = _destination(roster, students)
    if not lms.import_names:
        return Uploads()
    table = _Table(lms, roster, columns, is_current)
    made = lms.import_file(roster, columns, table.rows)
    if not made.files:
        return made
    return Uploads(made.files, [*made.notes, *table.notes()])


def feedback_zips(
    roster: Roster | None, students: Sequence[Student], page: Callable[[Student], bytes]
) -> Uploads:
    """Zip each page under a name that the LMS gives only to its student, or their group.

    A group's page is that of its first member, so `page` must put nothing personal into it.
    """
    lms, roster = _destination(roster, students)
    if not lms.feedback_zip:
        return Uploads()
    # A student in doubt may be one of two who claim the same id.
    wanted = [each for each in students if not each.doubt and not each.locked]
    names = lms.feedback_names([s for s in wanted if s.lms == lms.name and s.lms_id], roster)
    pages = {names[student.key]: student for student in wanted if student.key in names}
    cause = f"Not in {lms.feedback_zip}, as {lms.title} could give the page to somebody else"
    notes = list(_about(cause, [each.key for each in wanted if each.key not in names]))
    if not pages:
        return Uploads(notes=notes if any(each.group for each in wanted) else [])
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, student in pages.items():
            entry = zipfile.ZipInfo(name)  # undated, so the same in every run
            archive.writestr(entry, lms.feedback_lead + page(student), zipfile.ZIP_DEFLATED)
    return Uploads({lms.feedback_zip: content.getvalue()}, notes)


def _destination(roster: Roster | None, students: Sequence[Student]) -> tuple[Lms, Roster | None]:
    """Return the roster's LMS or else the download's, and the roster if it is that LMS's."""
    if roster and roster.lms:
        return SYSTEMS[roster.lms], roster
    return next((SYSTEMS[each.lms] for each in students if each.lms), PLAIN), None


class _Table:
    """The rows of an import file: one for each person with a grade to import.

    An empty cell would erase a grade in the LMS, so it is filled from a current roster, or the row
    is left out.
    """

    def __init__(
        self, lms: Lms, roster: Roster | None, columns: Sequence[GradeColumn], is_current: bool
    ) -> None:
        self._lms, self._columns, self._is_current = lms, columns, is_current
        self._gradebook = roster if lms.roster_is_gradebook else None
        self._repeats_cells = self._has_penalty = False
        self._above_maximum: list[str] = []  # students
        self._listed = {person.id: person for person in roster.people} if roster else {}
        self._left_out: dict[str, list[str]] = defaultdict(list)  # students, by the cause
        by_person: dict[str, dict[int, list[Grade]]] = defaultdict(lambda: defaultdict(list))
        for position, column in enumerate(columns):
            for grade in column.grades:
                if self._can_be_imported(grade, column):
                    by_person[self._id_in(grade.student, column)][position].append(grade)
        self.rows = [row for grades in by_person.values() if (row := self._row(grades))]

    def notes(self) -> Iterator[str]:
        """Yield who was left out and why, and what else could surprise the instructor."""
        for cause, keys in self._left_out.items():
            yield from _about(f"Not in the file for {self._lms.title}, {cause}", keys)
        if self._gradebook and self._repeats_cells:
            yield f"Where a student has no grade yet, the file repeats {self._gradebook.path}."
        if self._has_penalty and self._lms.penalty_note:
            yield self._lms.penalty_note
        if self._above_maximum and self._lms.surplus_note:
            yield from _about("Above the maximum", self._above_maximum)
            yield self._lms.surplus_note

    def _id_in(self, student: Student, column: GradeColumn) -> str:
        """Return what the LMS knows a student by. Moodle's gradebook goes by email."""
        by_email = not self._lms.roster_is_gradebook and column.target.index is None
        return student.email.casefold() if by_email and student.email else student.lms_id

    def _present_cell(self, student: Student, column: GradeColumn) -> str:
        if self._gradebook is None or student.lms_id not in self._listed:
            return ""
        return self._gradebook.cell(self._listed[student.lms_id].row, column.target.index)

    def _can_be_imported(self, grade: Grade, column: GradeColumn) -> bool:
        student = grade.student
        if grade.score is None and not grade.excused:
            return False
        is_excused_there = is_excusal(self._present_cell(student, column))
        if student.lms != self._lms.name or not self._id_in(student, column):
            cause = "for want of their id there"
        elif self._gradebook and student.lms_id not in self._listed:
            cause = f"as {self._gradebook.path} doesn't list them"
        elif grade.locked:
            cause = "as their grade is locked or overridden there"
        elif is_excused_there and not (grade.excused and self._lms.excused):
            cause = "as they are excused there"
        elif grade.excused and not self._lms.excused:
            cause = "so excuse them there by hand"
        else:
            return True
        self._left_out[cause].append(student.key)
        return False

    def _row(self, grades: dict[int, list[Grade]]) -> ImportRow | None:
        first = next(iter(grades.values()))[0]
        student = first.student
        if cause := self._why_no_row(grades):
            self._left_out[cause].append(student.key)
            return None
        cells = []
        for position, column in enumerate(self._columns):
            if position in grades:
                cells.append(self._cell(column, grades[position][0]))
                self._has_penalty |= grades[position][0].has_penalty
                if round(grades[position][0].score or 0, 6) > round(column.max_score, 6):
                    self._above_maximum.append(student.key)
            else:
                cells.append(self._present_cell(student, column))
                self._repeats_cells = True
        return ImportRow(student, cells, first.comment)

    def _why_no_row(self, grades: dict[int, list[Grade]]) -> str:
        if any(len(rivals) > 1 for rivals in grades.values()):
            return "as they have two grades for one column"
        # A column that the LMS's gradebook lacks has no grade to erase.
        lacking = [each.target for at, each in enumerate(self._columns) if at not in grades]
        if lacking and not self._gradebook:
            return "as an empty cell could erase a grade"
        if not self._is_current and any(target.index is not None for target in lacking):
            return "until you give a new export as --roster, as an empty cell could erase a grade"
        return ""

    def _cell(self, column: GradeColumn, grade: Grade) -> str:
        if grade.excused or grade.score is None:
            return self._lms.excused
        return column.target.scaled(grade.score, column.max_score)


def _about(what: str, keys: list[str]) -> Iterator[str]:
    if keys:
        yield f"{what}: {first_few(list(dict.fromkeys(keys)), _NAMED)}."
