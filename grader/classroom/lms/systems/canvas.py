"""Canvas: an assignment's or a quiz's download, the gradebook's CSV, and re-uploaded files."""

import re
from collections.abc import Iterator, Sequence

from grader.classroom.cells import csv_bytes, inert, number
from grader.classroom.lms.grades import (
    GradeColumn,
    ImportRow,
    LmsColumn,
    Uploads,
    column_called,
    column_in_points,
)
from grader.classroom.lms.roster import Person, Roster
from grader.classroom.lms.systems.base import Lms
from grader.classroom.lms.systems.canvas_names import groups_among, likeliest_readings, readings
from grader.classroom.records import Student
from grader.errors import UsageError
from grader.submission.files import File

# No two ids stand before "question", so it can't be part of what a student called their file.
_QUIZ = re.compile(r"(?P<name>((?!_\d+_\d+_)[-\w])*?)(?P<id>\d+)_question_\d+_\d+_(?P<file>.+)")
# Canvas works these out itself, and skips any column whose title holds one.
_COMPUTED = re.compile(r"(Current|Final) (Score|Points|Grade)|Override (Score|Grade|Status)")
_COPIED = ["SIS User ID", "SIS Login ID", "Section"]
_ANONYMOUS = (
    "The download is anonymous, so its grades can't be matched to students in Canvas. "
    "Enter them in SpeedGrader, or turn anonymous grading off and download again."
)


class Canvas(Lms):
    """Canvas, whose download says whether work was late, but not when it came."""

    name = "canvas"
    title = "Canvas"
    id_titles = ("id",)
    id_kind = name
    roster_is_gradebook = True
    import_names = ("canvas_import.csv",)
    excused = "EX"
    feedback_zip = "canvas_feedback.zip"
    # Canvas gives a re-uploaded file the name of the one that was handed in, such as total.py.
    feedback_lead = b"<!-- This is a web page. To read it, rename it to feedback.html. -->\n"
    penalty_note = (
        "The file for Canvas holds late penalties. If the course has a late policy in Canvas, turn "
        "that off before you import, or Canvas takes its own penalty off as well."
    )

    def owns(self, entry: str) -> bool:
        return bool(_QUIZ.fullmatch(entry) or readings(entry))

    def students(self, files: list[File], roster: Roster | None) -> Iterator[Student]:
        own_roster = roster if roster and roster.lms == self.name else None
        chosen = likeliest_readings({file.parts[0] for file in files}, own_roster)
        for file in files:
            top, *inside = file.parts
            if match := _QUIZ.fullmatch(top):
                yield Student(
                    key=f"{re.sub('[-_]', '', match['name'])}_{match['id']}",
                    lms=self.name,
                    lms_id=match["id"],
                    files=[file.at(match["file"], *inside)],
                )
            elif reading := chosen.get(top):
                yield Student(
                    key=f"{reading.name}_{reading.id}" if reading.id else reading.name,
                    lms=self.name,
                    lms_id=reading.id,
                    late=reading.late,
                    files=[file.at(reading.file, *inside)],
                    attachment=reading.attachment,
                )

    def names_a_person(self, student: Student) -> bool:
        return bool(student.lms_id)

    def is_its_header(self, titles: set[str]) -> bool:
        return "id" in titles and bool(titles & {"student", "lastname"})

    def id_in(self, cell: str) -> str:
        return re.sub(r"[.,]0+$", "", cell)  # as a spreadsheet may save it

    def identify(self, students: list[Student], roster: Roster) -> list[Student]:
        if students and all(map(_is_anonymous, students)):
            raise UsageError(f"{_ANONYMOUS} To grade it as it is, leave out --roster.")
        # A quiz runs the id into the name, which may itself end in a digit.
        ids = {re.sub("[^a-z0-9]", "", p.name.lower()) + p.id: p.id for p in roster.people}
        for student in students:
            if student.lms == self.name and not student.attachment:
                student.lms_id = ids.get(student.key.replace("_", ""), student.lms_id)
        return students

    def filed_as_groups(self, named: Sequence[tuple[Student, str]]) -> list[str]:
        # A quiz says nothing of lateness, and has no groups.
        assigned = [(each, name) for each, name in named if each.late is not None]
        return groups_among([(each.key, name) for each, name in assigned if each.lms == self.name])

    def key(self, person: Person) -> str:
        return re.sub(r"\W", "", person.name.lower()) + f"_{person.id}"

    def find_column(self, roster: Roster, title: str, chosen: str | None) -> LmsColumn:
        """Find the assignment's column. If there is none, Canvas is offered a new assignment."""
        wanted = chosen or title
        names = {
            index: re.sub(r" \(\d+\)$", "", text)
            for index, text in enumerate(roster.header)
            if text.endswith(")") or not _COMPUTED.search(text)
        }
        required = bool(chosen) and not _COMPUTED.search(wanted)
        index = column_called(roster, wanted, names, required)
        if index is None:
            return LmsColumn(wanted)
        # The last row above the students is "Points Possible".
        above = [row for row in range(1, roster.people[0].row) if "".join(roster.rows[row]).strip()]
        return column_in_points(roster, index, roster.cell(above[-1], index) if above else "")

    def import_file(
        self, roster: Roster | None, columns: Sequence[GradeColumn], rows: Sequence[ImportRow]
    ) -> Uploads:
        copied = _copied_cells(roster) if roster else {}
        titles = [inert(column.target.title) for column in columns]
        points = [number(column.target.out_of(column.max_score)) for column in columns]
        lines = [["Student", "ID", *_COPIED, *titles], ["Points Possible", "", "", "", "", *points]]
        for row in rows:
            student = row.student
            who = [student.name or student.key, student.lms_id]
            who += copied.get(student.lms_id, ["", "", ""])
            lines.append([*map(inert, who), *row.cells])
        return Uploads({self.import_names[0]: csv_bytes(lines)}, list(_notes(roster, columns)))

    def feedback_names(self, students: Sequence[Student], roster: Roster | None) -> dict[str, str]:
        names = {}
        for student in (each for each in students if each.attachment):
            # Canvas takes the first two numbers in the name for the user's id and the file's.
            name = "".join(filter(str.isalpha, student.group or student.key))[:50] or "student"
            user = student.group_id or student.lms_id
            names[student.key] = f"{name}_{user}_{student.attachment}_feedback.html"
        return names


def _is_anonymous(student: Student) -> bool:
    return student.lms == Canvas.name and student.key.startswith("anon_") and not student.lms_id


def _copied_cells(roster: Roster) -> dict[str, list[str]]:
    indexes = [roster.column(title) for title in _COPIED]
    return {each.id: [roster.cell(each.row, index) for index in indexes] for each in roster.people}


def _notes(roster: Roster | None, columns: Sequence[GradeColumn]) -> Iterator[str]:
    if any(_is_anonymous(grade.student) for column in columns for grade in column.grades):
        yield _ANONYMOUS
    if roster is None:
        yield (
            "With no --roster, importing sets the assignment's points to the exercise's, and "
            "replaces any excusal in Canvas. To keep those, give the gradebook's export."
        )
    for column in columns:
        if computed := _COMPUTED.search(column.target.title):
            yield (
                f"Canvas won't import the column {column.target.title!r}, because its title holds "
                f"{computed[0]!r}. Call the assignment something else, and give that to --column."
            )
        elif roster and column.target.index is None:
            yield (
                f"{roster.path} has no column {column.target.title!r}, so Canvas will offer a new "
                "assignment. To fill one that it has, name it with --column."
            )
