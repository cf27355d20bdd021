"""Moodle: "Download all submissions", the grading worksheet, and the zip of feedback files."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from grader.classroom.identity import ANONYMOUS, Candidates, words
from grader.classroom.lms.grades import (
    GradeColumn,
    ImportRow,
    LmsColumn,
    Uploads,
    column_called,
    column_in_points,
)
from grader.classroom.lms.roster import Person, Roster
from grader.classroom.lms.systems.base import Lms, group_member
from grader.classroom.lms.systems.moodle_import import (
    GRADEBOOK_IMPORT,
    WORKSHEET,
    filled_worksheet,
    gradebook_import,
)
from grader.classroom.lms.systems.moodle_worksheet import (
    is_english,
    people_with_work,
    read_statuses,
)
from grader.classroom.records import Student
from grader.submission.files import File
from grader.tables import Cells

_ENTRY = re.compile(r"(?P<who>(?P<name>.+?)(_(?P<id>\d+))?)_assignsubmission_[a-z]+_?(?P<file>.*)")
_PARTICIPANT = re.compile(r"[^\W\d][^\d,;\t]*[^\W\d][ /]?(\d+)")


class Moodle(Lms):
    """Moodle, which numbers its participants anew for each assignment."""

    name = "moodle"
    title = "Moodle"
    id_titles = ("identifier",)
    import_names = (WORKSHEET, GRADEBOOK_IMPORT)
    feedback_zip = "moodle_feedback.zip"
    surplus_note = (
        "Moodle takes no grade above the maximum, so a worksheet gives these students the maximum. "
        'The gradebook can hold more if your site has "Unlimited grades" on.'
    )
    lists_times = True

    def owns(self, entry: str) -> bool:
        return bool(_ENTRY.fullmatch(entry))

    def students(self, files: list[File], roster: Roster | None) -> Iterator[Student]:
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
            for person in groups[filed]:
                people.append(group_member(student, name, self.key(person), self.name, person.id))
                people[-1].group_id = student.lms_id
        return people

    def key(self, person: Person) -> str:
        return f"{person.name or ANONYMOUS}_{person.id}"

    def match_own(self, students: list[Student], roster: Roster) -> dict[str, Candidates[Person]]:
        """Match by the participant's number, unless it may be a group's or another assignment's.

        It is neither if it comes with the person's name, or if most of the download's numbers do.
        """
        matches = super().match_own(students, roster)
        people = {each.key: matches[each.key].certain for each in students if not each.group}
        named = {
            each.key
            for each in students
            if (person := people.get(each.key)) and _is_named(person, each, roster)
        }
        has_groups = len(people) < len(students) or roster.column("group") is not None
        is_its_download = not has_groups and 2 * len(named) >= len(people)
        may_be_renamed = (people_with_work(roster) or set()) if is_its_download else set()
        for key, person in people.items():
            if key not in named and person not in may_be_renamed:
                matches[key] = Candidates()
        return matches

    def read_statuses(
        self, enrolled: Sequence[tuple[Student, Person]], roster: Roster, is_its_download: bool
    ) -> None:
        read_statuses(enrolled, roster, is_its_download)

    def is_locked(self, person: Person, roster: Roster) -> bool:
        return roster.value(person, "grade can be changed").casefold() == "no"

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

    def feedback_names(self, students: Sequence[Student], roster: Roster | None) -> dict[str, str]:
        """Name each page by a number that Moodle can read in only one way, or in two harmless ones.

        In group work, Moodle 4.5 takes it for a group's, and older ones for a participant's.
        """
        if roster is None:
            return {}
        participants = {person.id for person in roster.people}
        members: dict[str, set[str]] = defaultdict(set)
        for student in students:
            members[student.group_id].add(student.lms_id)
        # A translated worksheet doesn't show whether it is for groups, but its own download does.
        is_known = is_english(roster) or not any(student.group for student in students)
        is_for_each = is_known and roster.column("group") is None
        names = {}
        for student in students:
            if number := student.group_id:
                if number in members[number] or number not in participants:
                    names[student.key] = _page_name("Group", number)
            elif is_for_each and (is_english(roster) or student.key.endswith(f"_{student.lms_id}")):
                names[student.key] = _page_name(student.name, student.lms_id)
        return names


def _page_name(name: str, number: str) -> str:
    # Moodle takes what follows the first underscore for the number.
    name = " ".join(re.findall(r"[^\W_]+", name))[:50] or ANONYMOUS
    return f"{name}_{number}_assignfeedback_file_feedback.html"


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
    return any(_words(name) and _words(name) <= _words(student.name) for name in spellings)


def _words(name: str) -> set[str]:
    return set(words(name).split())


def _group_column(students: list[Student], roster: Roster) -> int | None:
    """Return the worksheet's column of groups.

    Under a translated header, that is the column which holds most of the download's names that are
    no person's.
    """
    if is_english(roster):
        return roster.column("group")

    def names_in(column: int) -> set[str]:
        return {_as_filed(roster.cell(person.row, column)) for person in roster.people}

    names = {_as_filed(student.name) for student in students}
    others = names - names_in(1) - {""}
    for column in range(2, len(roster.header)):
        if 2 * len(others & names_in(column)) > len(names):
            return column
    return None
