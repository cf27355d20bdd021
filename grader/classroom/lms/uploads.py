"""The files that an LMS takes back: grades to import, and a zip of feedback."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from grader.classroom.lms.grades import Grade, GradeColumn, ImportRow, LmsColumn, Uploads
from grader.classroom.lms.roster import Roster
from grader.classroom.lms.systems import PLAIN, SYSTEMS
from grader.classroom.lms.systems.base import Lms
from grader.classroom.records import Student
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


def import_files(roster: Roster | None, columns: Sequence[GradeColumn]) -> Uploads:
    """Make the file of grades to import, if the download or the roster shows which LMS it is."""
    students = [grade.student for column in columns for grade in column.grades]
    lms, roster = _destination(roster, students)
    if not lms.import_names:
        return Uploads()
    table = _Table(lms, roster, columns)
    made = lms.import_file(roster, columns, table.rows)
    if not made.files:
        return made
    return Uploads(made.files, [*made.notes, *table.notes()])


def feedback_zips(
    roster: Roster | None, students: Sequence[Student], page: Callable[[Student], bytes]
) -> Uploads:
    """Zip each student's page under a name that the LMS gives to them and to nobody else."""
    lms, roster = _destination(roster, students)
    if not lms.feedback_zip:
        return Uploads()
    # A student in doubt may be one of two who claim the same id.
    known = [each for each in students if each.lms == lms.name and each.lms_id and not each.doubt]
    names = {student.key: lms.feedback_name(student, roster) for student in known}
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for student in known:
            if names[student.key]:
                entry = zipfile.ZipInfo(names[student.key])  # undated, so the same in every run
                archive.writestr(entry, lms.feedback_lead + page(student), zipfile.ZIP_DEFLATED)
    if not any(names.values()):
        return Uploads()
    left_out = [each.key for each in students if not (each.doubt or names.get(each.key))]
    cause = f"Not in {lms.feedback_zip}, as {lms.title} couldn't tell whose the page is"
    return Uploads({lms.feedback_zip: content.getvalue()}, [*_about(cause, left_out)])


def _destination(roster: Roster | None, students: Sequence[Student]) -> tuple[Lms, Roster | None]:
    """Return the roster's LMS or else the download's, and the roster if it is that LMS's."""
    if roster and roster.lms:
        return SYSTEMS[roster.lms], roster
    return next((SYSTEMS[each.lms] for each in students if each.lms), PLAIN), None


class _Table:
    """The rows of an import file: one for each person with a grade to import.

    An empty cell would erase a grade in the LMS, so it is filled from the roster, or the row is
    left out.
    """

    def __init__(self, lms: Lms, roster: Roster | None, columns: Sequence[GradeColumn]) -> None:
        self._lms, self._columns = lms, columns
        self._gradebook = roster if lms.roster_is_gradebook else None
        self._repeats_cells = False
        self._listed = {person.id: person for person in roster.people} if roster else {}
        self._left_out: dict[str, list[str]] = defaultdict(list)  # students, by the cause
        by_person: dict[str, dict[int, list[Grade]]] = defaultdict(lambda: defaultdict(list))
        for position, column in enumerate(columns):
            for grade in filter(self._can_be_imported, column.grades):
                # Within one assignment the LMS's id is enough, and two people may share an email.
                who = grade.student.identity if len(columns) > 1 else grade.student.lms_id
                by_person[who][position].append(grade)
        self.rows = [row for grades in by_person.values() if (row := self._row(grades))]

    def notes(self) -> Iterator[str]:
        """Yield who was left out and why, and what else could surprise the instructor."""
        for cause, keys in self._left_out.items():
            yield from _about(f"Not in the file for {self._lms.title}, {cause}", keys)
        if self._gradebook and self._repeats_cells:
            yield (
                f"Where a student has no grade yet, the file repeats {self._gradebook.path}. "
                f"Importing it undoes any change made to those cells in {self._lms.title} since."
            )

    def _can_be_imported(self, grade: Grade) -> bool:
        student = grade.student
        if grade.score is None and not grade.excused:
            return False
        if student.lms != self._lms.name or not student.lms_id:
            cause = "for want of their id there"
        elif self._gradebook and student.lms_id not in self._listed:
            cause = f"as {self._gradebook.path} doesn't list them"
        elif grade.excused and not self._lms.excused:
            cause = "so excuse them there by hand"
        else:
            return True
        self._left_out[cause].append(student.key)
        return False

    def _row(self, grades: dict[int, list[Grade]]) -> ImportRow | None:
        first = next(iter(grades.values()))[0]
        student = first.student
        if any(len(rivals) > 1 for rivals in grades.values()):
            self._left_out["as they have two grades for one column"].append(student.key)
            return None
        cells = []
        for position, column in enumerate(self._columns):
            if position in grades:
                cells.append(self._cell(column, grades[position][0]))
            elif self._gradebook:
                row = self._listed[student.lms_id].row
                cells.append(self._gradebook.cell(row, column.target.index))
                self._repeats_cells = True
            else:
                self._left_out["as an empty cell could erase a grade"].append(student.key)
                return None
        return ImportRow(student, cells, first.comment)

    def _cell(self, column: GradeColumn, grade: Grade) -> str:
        if grade.excused or grade.score is None:
            return self._lms.excused
        return column.target.scaled(grade.score, column.max_score)


def _about(what: str, keys: list[str]) -> Iterator[str]:
    if keys:
        yield f"{what}: {first_few(list(dict.fromkeys(keys)), _NAMED)}."
