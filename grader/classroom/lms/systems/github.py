"""Repositories from GitHub: a folder for each, and a roster that says whose it is."""

from grader.classroom.lms.repositories import owners_names, slug
from grader.classroom.lms.roster import Person, Roster
from grader.classroom.lms.systems.base import Lms, group_member
from grader.classroom.records import Student

# Classroom 50's roster has no other columns, and needs only the first.
_CLASSROOM_50 = {"username", "first_name", "last_name", "email", "section", "github_id", "role"}


class GitHub(Lms):
    """Classroom 50 and GitHub Classroom, whose repositories look like a plain download.

    Only the roster shows that `hw1-ada` is a repository.
    """

    name = "github"
    title = "GitHub"
    id_titles = ("identifier", "github_username", "username")
    id_kind = name

    def is_its_header(self, titles: set[str]) -> bool:
        has_id = bool(titles & {"github_id", "github id"})
        is_classroom_50 = has_id or titles - {"", "name"} <= _CLASSROOM_50
        return "github_username" in titles or ("username" in titles and is_classroom_50)

    def identify(self, students: list[Student], roster: Roster) -> list[Student]:
        """Find each repository's owners. Its name is the assignment's, then a user's or team's."""
        users = _people_by(roster, "github_username", "username")
        teams = _people_by(roster, "group_name")
        names = owners_names([student.key for student in students], {*users, *teams})
        people = []
        for student in students:
            owner = names.get(student.key, "")
            if owner in teams and owner not in users:
                team = roster.value(teams[owner][0], "group_name")
                people += [group_member(student, team, p.id, self.name, p.id) for p in teams[owner]]
                continue
            if owner not in teams and len(users.get(owner, [])) == 1:
                student.lms, student.lms_id = self.name, users[owner][0].id
            elif owner in teams:
                student.doubt = f"A student and a team both go by {owner!r}."
                student.lms = self.name
            people.append(student)
        return people


def _people_by(roster: Roster, *titles: str) -> dict[str, list[Person]]:
    people: dict[str, list[Person]] = {}
    for person in roster.people:
        if name := slug(roster.value(person, *titles)):
            people.setdefault(name, []).append(person)
    return people
