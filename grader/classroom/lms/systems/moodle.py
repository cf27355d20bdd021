"""Moodle: "Download all submissions", the grading worksheet, and the zip of feedback files."""

import re
from collections.abc import Iterator, Sequence

from grader.classroom.lms.directory import Directory, is_part_of
from grader.classroom.lms.grades import (
    GradeColumn,
    ImportRow,
    LmsColumn,
    Uploads,
    column_called,
    column_in_points,
)
from grader.classroom.lms.roster import Person, Roster
from grader.classroom.lms.systems.base import Lms, group_member, local_time
from grader.classroom.lms.systems.moodle_import import (
    GRADEBOOK_IMPORT,
    WORKSHEET,
    filled_worksheet,
    gradebook_import,
)
from grader.classroom.records import Student
from grader.submission.files import File
from grader.tables import Cells

_ENTRY = re.compile(r"(?P<who>(?P<name>.+?)(_(?P<id>\d+))?)_assignsubmission_[a-z]+_?(?P<file>.*)")
_PARTICIPANT = re.compile(r"[^\W\d][^\d,;\t]*[^\W\d][ /]?(\d+)")
_SECONDS = {"year": 365 * 86400, "day": 86400, "hour": 3600, "min": 60, "sec": 1}
_SPAN = re.compile(rf"(\d+) ({'|'.join(_SECONDS)})s? ")
_LATE = re.compile(rf"({_SPAN.pattern})+late|\blate\b")


class Moodle(Lms):
    """Moodle, which numbers its participants anew for each assignment."""

    name = "moodle"
    title = "Moodle"
    id_titles = ("identifier",)
    import_names = (WORKSHEET, GRADEBOOK_IMPORT)
    feedback_zip = "moodle_feedback.zip"

    def owns(self, entry: str) -> bool:
        return bool(_ENTRY.fullmatch(entry))

    def students(self, files: list[File]) -> Iterator[Student]:
        for file in files:
            if match := _ENTRY.fullmatch(file.parts[0]):
                inside = file.parts[1:]
                parts = (match["file"], *inside) if match["file"] else (inside or file.parts)
                yield Student(
                    key=match["who"],
                    name=match["name"],
                    lms=self.name,
                    lms_id=match["id"] or "",
                    files=[file.at(*parts)],
                )

    def find(self, student: Student, directory: Directory) -> set[Person]:
        found = super().find(student, directory)
        if directory.roster.lms != self.name or student.group:
            return found
        # The id may be that of a group, and still equal some participant's.
        return {person for person in found if _is_named(person, student, directory.roster)}

    def is_its_header(self, titles: set[str]) -> bool:
        return "identifier" in titles

    def are_its_rows(self, rows: Cells) -> bool:
        """Recognise a translated worksheet by its rows, which still start "<Participant> 1234"."""
        firsts = [row[0] for row in rows[1:] if "".join(row).strip()]
        return len(set(rows[0])) > 5 and bool(firsts) and all(map(_PARTICIPANT.fullmatch, firsts))

    def id_in(self, cell: str) -> str:
        participant = _PARTICIPANT.fullmatch(cell)
        return participant[1] if participant else ""

    def identify(self, students: list[Student], roster: Roster) -> list[Student]:
        """Replace each group by its members. The worksheet has a group's name, but not its id."""
        column = _group_column(students, roster)
        groups: dict[str, list[Person]] = {}
        for person in roster.people:
            groups.setdefault(_as_filed(roster.cell(person.row, column)), []).append(person)
        groups.pop("", None)
        handed_in = [_as_filed(student.name) for student in students]
        people = []
        for student, filed in zip(students, handed_in, strict=True):
            if student.lms != self.name or filed not in groups:
                people.append(student)
                continue
            names = {roster.cell(person.row, column) for person in groups[filed]}
            if len(names) > 1 or handed_in.count(filed) > 1:
                student.doubt, student.lms_id = f"Several groups go by {student.name!r}.", ""
                people.append(student)
                continue
            (name,) = names
            people += [
                group_member(student, name, self.key(p), self.name, p) for p in groups[filed]
            ]
        return people

    def key(self, person: Person) -> str:
        return f"{person.name or 'Participant'}_{person.id}"

    def read_status(self, student: Student, person: Person, roster: Roster) -> None:
        status = roster.value(person, "status")
        if not status or roster.column("identifier") is None:  # only English can be read
            return
        late = _LATE.search(status)
        student.late = bool(late)
        if late and (spans := _SPAN.findall(late[0])):
            student.late_seconds = sum(int(many) * _SECONDS[unit] for many, unit in spans)
        elif not late and "Extension granted" in status:
            # Otherwise "not late" may only mean that Moodle was given no due time.
            student.late_seconds = 0
        modified = local_time(roster.value(person, "last modified (submission)"))
        student.submitted = modified or student.submitted
        if status.startswith("Draft"):
            student.notes.append("Moodle has this as a draft, which was never submitted.")

    def find_column(self, roster: Roster, title: str, chosen: str | None) -> LmsColumn:
        index = column_called(roster, chosen or "Grade", dict(enumerate(roster.header)), True)
        assert index is not None
        maximum = roster.column("Maximum Grade") or index + 1
        return column_in_points(roster, index, roster.cell(roster.people[0].row, maximum))

    def import_file(
        self, roster: Roster | None, columns: Sequence[GradeColumn], rows: Sequence[ImportRow]
    ) -> Uploads:
        if roster is None:
            advice = "To get files that Moodle takes back, give its grading worksheet as --roster."
            return Uploads(notes=[advice])
        if len(columns) == 1 and (index := columns[0].target.index) is not None:
            return filled_worksheet(roster, index, columns[0].target.points, rows)
        return gradebook_import(columns, rows)

    def feedback_name(self, student: Student, roster: Roster | None) -> str:
        if roster is None:  # the id may be a group's, which Moodle would take for a participant's
            return ""
        # Moodle takes what follows the first underscore for the id.
        name = " ".join(re.findall(r"[^\W_]+", student.name))[:50] or "Participant"
        return f"{name}_{student.lms_id}_assignfeedback_file_feedback.html"


def _as_filed(name: str) -> str:
    """Return a name without what Moodle drops from it to make a file's name."""
    kept = re.sub(r"""amp;|[&<>"`|':\\/]""", "", name)
    return " ".join(kept.replace("_", " ").split())


def _is_named(person: Person, student: Student, roster: Roster) -> bool:
    """Return whether the student's files carry this person's name.

    A translated worksheet has the name in its second column. Blind marking leaves only
    "Participant".
    """
    participant = roster.cell(person.row, roster.column("identifier") or 0).rstrip("0123456789")
    names = [participant, person.name or roster.cell(person.row, 1)]
    spellings = [*names, *map(_as_filed, names)]
    return any(is_part_of(name, student.name) for name in spellings)


def _group_column(students: list[Student], roster: Roster) -> int | None:
    """Return the worksheet's column of groups.

    Under a translated header, that is the column which holds most of the download's names that are
    no person's.
    """
    if roster.column("identifier") is not None:
        return roster.column("group")

    def names_in(column: int) -> set[str]:
        return {_as_filed(roster.cell(person.row, column)) for person in roster.people}

    names = {_as_filed(student.name) for student in students}
    others = names - names_in(1) - {""}
    for column in range(2, len(roster.header)):
        if 2 * len(others & names_in(column)) > len(names):
            return column
    return None
