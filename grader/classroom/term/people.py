"""Telling who is who from one exercise to the next. Where that is unsure, rows stay apart."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from grader.classroom.lms.directory import words
from grader.classroom.lms.enrolment import enrol
from grader.classroom.lms.roster import Roster
from grader.classroom.marking.final import GradebookRow
from grader.classroom.records import Student
from grader.classroom.term.sheets import GradeSheet


@dataclass(eq=False)
class Member:
    """One person in the gradebook."""

    student: Student  # as the exercise that knows most of them has it
    rows: dict[str, GradebookRow] = field(default_factory=dict)  # by the sheet's name
    matched_by_name: bool = False
    notes: list[str] = field(default_factory=list)
    unmatched: set[str] = field(default_factory=set)  # sheets where a namesake's row may be theirs


def members_of(sheets: Sequence[GradeSheet]) -> list[Member]:
    """Join the sheets' rows into one member for each person.

    Rows are joined by the LMS's lasting id or the same key, and then by a unique name.
    """
    members: dict[object, Member] = {}
    for sheet in sheets:
        claims = Counter(row.student.identity for row in sheet.rows)
        for row in sheet.rows:
            student = row.student
            who = student.identity if claims[student.identity] == 1 else ("shared", student.key)
            members.setdefault(who, Member(student)).rows[sheet.name] = row
    return _joined_by_name(list(members.values()))


def enrolled(members: list[Member], roster: Roster) -> list[Member]:
    """Return the members with their ids on the roster, and also those who are only on it."""
    for member in members:
        # `enrol` changes its students. Moodle's ids and groups are those of one assignment.
        student = member.student = replace(member.student, notes=[], doubt="")
        if student.lms == "moodle":
            student.lms = student.lms_id = student.group = ""
    students = enrol([member.student for member in members], roster)
    found = [Member(student) for student in students[len(members) :]]
    rivals: dict[str, list[Member]] = defaultdict(list)  # one doubt names all who fit one person
    for member in members:
        member.notes = member.student.notes
        if member.student.doubt:
            rivals[member.student.doubt].append(member)
        else:
            found.append(member)
    for doubt, alike in rivals.items():
        if _never_meet(alike):
            found.append(_join(alike))
            continue
        for member in alike:
            member.notes.append(doubt)
            member.student.lms_id = ""
            found.append(member)
    return _in_order(found)


def note_namesakes(members: list[Member]) -> None:
    """Note the sheets where a member has no row, but a namesake's row may be theirs.

    That is so if the namesake has no id from the LMS.
    """
    strays: dict[str, set[str]] = defaultdict(set)
    for member in members:
        if not _is_identified(member.student):
            strays[_name(member.student)].update(member.rows)
    for member in members:
        member.unmatched = strays[_name(member.student)] - set(member.rows)


def _in_order(members: list[Member]) -> list[Member]:
    return sorted(members, key=lambda member: (member.student.key.casefold(), member.student.key))


def _joined_by_name(members: list[Member]) -> list[Member]:
    namesakes: dict[str, list[Member]] = defaultdict(list)
    for member in members:
        namesakes[_name(member.student)].append(member)
    joined = []
    for name, alike in namesakes.items():
        if name and _are_one_person(alike):
            joined.append(replace(_join(alike), matched_by_name=True))
        else:
            joined += alike
    return _in_order(joined)


def _are_one_person(alike: list[Member]) -> bool:
    """Return whether these namesakes are one person.

    They are not if they are side by side in some exercise, or if the LMS tells them apart.
    """
    identified = [member for member in alike if _is_identified(member.student)]
    return len(alike) > 1 and _never_meet(alike) and len(identified) <= 1


def _never_meet(members: list[Member]) -> bool:
    sheets = [sheet for member in members for sheet in member.rows]
    return len(sheets) == len(set(sheets))


def _join(alike: list[Member]) -> Member:
    student = max((member.student for member in alike), key=_is_identified)
    rows = {sheet: row for member in alike for sheet, row in member.rows.items()}
    return Member(student, rows)


def _is_identified(student: Student) -> bool:
    return student.identity != student.key


def _name(student: Student) -> str:
    """Return the name to match a student by.

    It is "" for the one name that blind marking gives everyone, which must not join anybody.
    """
    name = words(student.name or student.key)
    return "" if name == "participant" else name
