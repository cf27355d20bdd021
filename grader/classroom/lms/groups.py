"""Giving a group's work to each member, from the list of groups that --groups names."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from grader.classroom.identity import Candidates, Directory, Identity, folded, words
from grader.classroom.lms.roster import Person, Roster
from grader.classroom.lms.roster_file import read_table
from grader.classroom.lms.systems import SYSTEMS
from grader.classroom.lms.systems.base import group_member
from grader.classroom.records import Student
from grader.errors import UsageError
from grader.tables import Cells

_GROUP_TITLES = ("group", "group name", "team")
# The columns that can name a member, the best first. Canvas's export of a group set has several.
_MEMBER_TITLES = ("canvas user id", "student", "username", "login id", "email", "user id", "name")


@dataclass(frozen=True)
class GroupList:
    """A file that says who is in which group."""

    content: bytes  # the file, from which the list can be made again
    members: dict[str, list[Person]]  # by the group's name


def parse_groups(content: bytes, path: Path, roster: Roster) -> GroupList:
    """Read a list of groups. A UsageError lists each row that is not one person on the roster."""
    table = read_table(content, path, _has_header)
    if table is None:
        raise UsageError(f"{path} has no header that names the groups. Use `student,group`.")
    titles = _titles(table.rows)
    directory = Directory((person, person.identity) for person in roster.people)
    group_of: dict[Person, str] = {}
    problems = []
    for line, row in enumerate(table.rows[1:], table.start + 2):
        cells = dict(zip(titles, (" ".join(cell.split()) for cell in row), strict=False))
        group, member = (_first(cells, each) for each in (_GROUP_TITLES, _MEMBER_TITLES))
        if not group:
            continue
        if not member:
            problems.append(f"{path}, line {line}: the student is missing.")
            continue
        found = directory.typed(member) or directory.find(Identity(), member).fitting
        if (person := Candidates(found).certain) is None:
            whom = "several people" if found else "nobody"
            problems.append(f"{path}, line {line}: `{member}` matches {whom} in {roster.path}.")
        elif folded(group_of.setdefault(person, group)) != folded(group):
            problems.append(f"{path}, line {line}: `{member}` is in {group_of[person]} too.")
    if problems:
        raise UsageError("\n".join(problems))
    spellings: dict[str, str] = {}
    members = defaultdict(list)
    for person, group in group_of.items():
        members[spellings.setdefault(folded(group), group)].append(person)
    return GroupList(content, dict(members))


def share_work(
    students: list[Student],
    matches: dict[str, Candidates[Person]],
    groups: GroupList,
    roster: Roster,
) -> tuple[list[Student], dict[str, Candidates[Person]]]:
    """Replace each group's submission by one student for each member, and match those.

    A group's submission is the one that is filed under a member, or else under the group's name.
    """
    group_of = {person: name for name, people in groups.members.items() for person in people}
    handed_in: dict[str, list[Student]] = defaultdict(list)
    shared: list[Student] = []
    for student in students:
        person = matches[student.key].certain
        group = group_of.get(person) if person else _group_called(student, groups)
        (handed_in[group] if group else shared).append(student)
    matches = {student.key: matches[student.key] for student in shared}
    for group, works in handed_in.items():
        for person in groups.members[group]:
            key = SYSTEMS[roster.lms].key(person)
            member = group_member(works[0], group, f"{key} (roster)" if key in matches else key)
            if works[0].attachment:  # Canvas files a group's work under one member's id
                member.group_id = works[0].lms_id
            if any(work.files != works[0].files for work in works):
                keys = " and ".join(work.key for work in works)
                member.doubt = f"The group {group} has several submissions: {keys}."
            shared.append(member)
            matches[member.key] = Candidates({person})
    return shared, matches


def _group_called(student: Student, groups: GroupList) -> str | None:
    """Return the one group whose name this work has, perhaps after an assignment's."""
    filed = (student.name or student.key).casefold()
    labels = [words(filed.split("-", cut)[-1]) for cut in range(filed.count("-") + 1)]
    labels.append(words(filed.partition(" - ")[0]))  # Brightspace adds who handed it in
    for label in labels:
        if found := {name for name in groups.members if words(name) == label}:
            return Candidates(found).certain
    return None


def _has_header(rows: Cells) -> bool:
    titles = set(_titles(rows))
    return bool(titles & set(_GROUP_TITLES) and titles & set(_MEMBER_TITLES))


def _titles(rows: Cells) -> list[str]:
    return [" ".join(title.casefold().replace("_", " ").split()) for title in rows[0]]


def _first(cells: dict[str, str], titles: tuple[str, ...]) -> str:
    return next((cells[title] for title in titles if cells.get(title)), "")
