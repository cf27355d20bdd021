"""Telling who is who from one exercise to the next. Where that is unsure, rows stay apart."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from grader.classroom.gradebook import GradebookRow
from grader.classroom.lms.directory import words
from grader.classroom.student import Student
from grader.classroom.term.sheets import Sheet


@dataclass(eq=False)
class Member:
    """One person in the gradebook."""

    student: Student  # as the exercise that knows most of them has it
    rows: dict[str, GradebookRow] = field(default_factory=dict)  # by the sheet's name
    matched_by_name: bool = False
    notes: list[str] = field(default_factory=list)


def members_of(sheets: Sequence[Sheet]) -> list[Member]:
    """Rows are joined by the LMS's lasting id or the same key, and then by a unique name."""
    members: dict[object, Member] = {}
    for sheet in sheets:
        claims = Counter(row.student.identity for row in sheet.rows)
        for row in sheet.rows:
            student = row.student
            who = student.identity if claims[student.identity] == 1 else ("shared", student.key)
            members.setdefault(who, Member(student)).rows[sheet.name] = row
    return _joined_by_name(list(members.values()))


def _joined_by_name(members: list[Member]) -> list[Member]:
    namesakes: dict[str, list[Member]] = defaultdict(list)
    for member in members:
        namesakes[_name(member.student)].append(member)
    joined = []
    for name, alike in namesakes.items():
        joined += [_join(alike)] if name and _are_one_person(alike) else alike
    return sorted(joined, key=lambda member: (member.student.key.casefold(), member.student.key))


def _are_one_person(alike: list[Member]) -> bool:
    """Not if they are side by side in some exercise, or if the LMS tells them apart."""
    sheets = [sheet for member in alike for sheet in member.rows]
    identified = [member for member in alike if _is_identified(member.student)]
    return len(alike) > 1 and len(sheets) == len(set(sheets)) and len(identified) <= 1


def _join(alike: list[Member]) -> Member:
    student = max((member.student for member in alike), key=_is_identified)
    rows = {sheet: row for member in alike for sheet, row in member.rows.items()}
    return Member(student, rows, matched_by_name=True)


def _is_identified(student: Student) -> bool:
    return student.identity != student.key


def _name(student: Student) -> str:
    """Blind marking gives everyone one name, which must not join anybody."""
    name = words(student.name or student.key)
    return "" if name == "participant" else name
