"""GitHub Classroom: a folder for each repository, and the roster that says whose it is."""

import re
from collections import Counter
from collections.abc import Iterator

from grader.classroom.lms.roster import Person, Roster
from grader.classroom.lms.systems.base import Lms, group_member
from grader.classroom.records import Student


class GitHubClassroom(Lms):
    """GitHub Classroom, whose download looks like a plain one.

    Only the roster shows that `hw1-ada` is a repository.
    """

    name = "github"
    title = "GitHub Classroom"
    id_titles = ("identifier", "github_username")

    def is_its_header(self, titles: set[str]) -> bool:
        return "github_username" in titles

    def identify(self, students: list[Student], roster: Roster) -> list[Student]:
        """Find each repository's owners. Its name is the assignment's, then a user's or team's."""
        users, teams = _people_by("github_username", roster), _people_by("group_name", roster)
        prefix = _assignment_prefix(students, {*users, *teams})
        people = []
        for student in students:
            owner = dict(_splits(student.key)).get(prefix, "")
            if owner in teams and owner not in users:
                team = roster.value(teams[owner][0], "group_name")
                people += [
                    group_member(student, team, each.id, self.name, each) for each in teams[owner]
                ]
                continue
            if owner not in teams and len(users.get(owner, [])) == 1:
                student.lms, student.lms_id = self.name, users[owner][0].id
            people.append(student)
        return people


def _people_by(title: str, roster: Roster) -> dict[str, list[Person]]:
    people: dict[str, list[Person]] = {}
    for person in roster.people:
        if name := _slug(roster.value(person, title)):
            people.setdefault(name, []).append(person)
    return people


def _slug(name: str) -> str:
    return re.sub(r"\W+", "-", name.casefold()).strip("-")


def _splits(repository: str) -> Iterator[tuple[str | None, str]]:
    """Yield each way to split a name into an assignment and an owner. Both may hold hyphens."""
    parts = _slug(repository).split("-")
    for cut in range(len(parts)):
        yield "-".join(parts[:cut]), "-".join(parts[cut:])


def _assignment_prefix(students: list[Student], owners: set[str]) -> str | None:
    """Return the prefix that leaves the most known owners, or None if two do equally well."""
    splits = (split for student in students for split in _splits(student.key))
    best = Counter(prefix for prefix, owner in splits if owner in owners).most_common(2)
    if not best or (len(best) == 2 and best[0][1] == best[1][1]):
        return None
    return best[0][0]
