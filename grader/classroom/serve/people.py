"""Who has a link: the students on the roster, the staff, and the files that list their links."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from grader.classroom.cells import csv_bytes, inert
from grader.classroom.identity import EMAIL, LOGIN, PORTABLE, Directory, folded
from grader.classroom.lms.roster import Person, Roster
from grader.classroom.lms.roster_file import read_list, read_roster, read_table
from grader.classroom.lms.systems import SYSTEMS
from grader.classroom.records import FormerStudent, Student
from grader.classroom.serve.storage.accounts import Account, Accounts, Holder, tokens
from grader.classroom.serve.storage.database import Database
from grader.errors import UsageError
from grader.storage import write_whole

LINKS_FILE, STAFF_LINKS_FILE = "links.csv", "staff-links.csv"

Role = Literal["student", "marker", "instructor"]

_OWNER = Holder(id="", key="Instructor", name="Instructor")  # whoever runs the server


@dataclass(frozen=True)
class User:
    """Someone who may sign in now."""

    account: Account
    role: Role
    person: Person | None = None  # a student's, on the roster

    @property
    def name(self) -> str:
        return self.account.holder.name or self.account.key


@dataclass(frozen=True)
class People:
    """The roster, and everyone who may sign in, by the id of their account."""

    roster: Roster
    users: dict[int, User]
    departed: list[Account]  # the students whom the roster no longer has

    @property
    def students(self) -> list[User]:
        return [user for user in self.users.values() if user.role == "student"]

    @property
    def staff(self) -> list[User]:
        return [user for user in self.users.values() if user.role != "student"]

    @property
    def former(self) -> list[FormerStudent]:
        """The students who have left, as a class folder knows them."""
        return [FormerStudent(it.key, it.holder.name, it.holder.ids) for it in self.departed]

    @cached_property
    def has_own_due_times(self) -> bool:
        """Whether the roster gives some students another due time than the rest."""
        enrolled = [(Student(person.id), person) for person in self.roster.people]
        SYSTEMS[self.roster.lms].read_statuses(enrolled, self.roster, is_its_download=False)
        return len({student.due for student, _ in enrolled}) > 1

    def with_login(self, login: str) -> User | None:
        """Return the one user who has this id, login or email. A name is not enough."""
        wanted = {(kind, login.casefold()) for kind in PORTABLE}
        found = [each for each in self.users.values() if wanted & each.account.holder.identity.ids]
        return found[0] if len(found) == 1 else None

    def meant_by(self, typed: str) -> User:
        """Return the user whom the instructor means. Raise a UsageError unless just one fits."""
        directory = Directory((id, it.account.holder.identity) for id, it in self.users.items())
        found = {id for id, user in self.users.items() if user.account.key == typed}
        if len(found := found or directory.typed(typed)) != 1:
            how_many = "Several people are" if found else "Nobody is"
            raise UsageError(f"{how_many} called `{typed}`. Give their first cell in {LINKS_FILE}.")
        return self.users[found.pop()]


def read_people(database: Database, roster_path: Path, staff_path: Path | None) -> People:
    """Read the lists, and give an account to each newcomer."""
    roster = read_roster(roster_path)
    staff: list[tuple[Holder, Role]] = [(_OWNER, "instructor"), *_read_staff(staff_path)]
    students = Accounts(database, is_staff=False)
    emails = Counter(person.email.casefold() for person in roster.people)
    holders = [_holder(person, roster, emails) for person in roster.people]
    if len({holder.id for holder in holders}) < len(holders):
        raise UsageError(f"{roster_path} has two students with the same name and the same email.")
    enrolled = students.enrol(holders)
    users = [User(it, "student", who) for it, who in zip(enrolled, roster.people, strict=True)]
    employed = Accounts(database, is_staff=True).enrol([holder for holder, _ in staff])
    users += [User(account, role) for account, (_, role) in zip(employed, staff, strict=True)]
    by_id = {user.account.id: user for user in users}
    return People(roster, by_id, [each for each in students.all() if each.id not in by_id])


def _holder(person: Person, roster: Roster, emails: Counter[str]) -> Holder:
    id, place = f"{roster.lms}:{person.id}", ""
    if roster.lms == "moodle":  # which gives another person this number in its next worksheet
        if not person.email:
            raise UsageError(
                f"{roster.path} has no email for {person.name or person.id}. Moodle's numbers "
                "change with each assignment, so nothing else tells whose link is whose."
            )
        id, place = f"moodle:{person.email.casefold()}", person.id
        if emails[person.email.casefold()] > 1:
            id += f":{person.name}"
    return Holder(id, SYSTEMS[roster.lms].key(person), person.name, person.ids, place)


def _read_staff(path: Path | None) -> list[tuple[Holder, Role]]:
    if path is None:
        return []
    table = read_table(read_list(path), path, lambda rows: "name" in map(folded, rows[0]))
    if table is None:
        raise UsageError(f'{path} needs a "name" column. It may have email, username and role.')
    listed = Roster(path, b"", "", table.delimiter, table.rows)
    staff: dict[str, tuple[Holder, Role]] = {}
    for row in range(1, len(table.rows)):
        titles = "name", "email", "username", "role"
        name, email, login, role = (listed.cell(row, listed.column(title)) for title in titles)
        if folded(role) not in ("", "marker", "instructor"):
            raise UsageError(f"{path} gives {name} the role `{role}`. Write marker or instructor.")
        if folded(name) in (*staff, folded(_OWNER.name)):
            raise UsageError(f"{path}: the name {name} is taken. Marks are signed with it.")
        if name:
            holder = Holder(folded(name), name, name, {EMAIL: email, LOGIN: login})
            staff[holder.id] = holder, "instructor" if folded(role) == "instructor" else "marker"
    return list(staff.values())


def link_with(database: Database, token: str) -> str:
    """Return a whole link. Browsers send no server what follows a #, so no log can hold it."""
    return f"{database.setting('address')}/link#{token}"


def write_links(database: Database, people: People) -> None:
    """Write the two files of links, which only their owner may read."""
    token_of = tokens(database)
    for name, title, users in (
        (LINKS_FILE, "student", people.students),
        (STAFF_LINKS_FILE, "role", people.staff),
    ):
        lines = [[title, "name", "email", "link"]]
        for user in users:
            account, holder = user.account, user.account.holder
            who = account.key if user.person else user.role, holder.name, holder.ids.get(EMAIL, "")
            lines.append([*map(inert, who), link_with(database, token_of[account.id])])
        path = database.path.with_name(name)
        if not path.exists():
            path.touch(mode=0o600)
        if path.read_bytes() != (content := csv_bytes(lines)):
            write_whole(path, content)
