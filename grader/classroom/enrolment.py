"""Matching the students of a download to the people on a roster."""

import re
import unicodedata
from collections import defaultdict

from grader.classroom.lms_layouts import Student
from grader.classroom.roster import Person, Roster
from grader.errors import UsageError


def enrol(students: list[Student], roster: Roster) -> list[Student]:
    """The students with their roster's name and id, and also those who handed in nothing."""
    people = roster.people()
    claims = _claims(students, roster, people)
    if students and not claims:
        raise UsageError(
            f"Nobody in {roster.path} matches a submission, such as {students[0].key!r}. "
            "Is it the roster of this course and assignment?"
        )
    taken = {student.key for student in students}
    absent = []
    for person in people:
        claimants = claims.get(person)
        if not claimants:
            claimants = [_absentee(person, roster.lms, taken)]
            absent += claimants
        for student in claimants:
            _fill_in(student, person, roster)
        if len(claimants) > 1:
            keys = " and ".join(student.key for student in claimants)
            for student in claimants:
                student.doubt = f"{keys} are the same person on the roster."
    return students + absent


class _Directory:
    """A roster's people, by everything that a download may call them."""

    def __init__(self, roster: Roster, people: list[Person]) -> None:
        self._roster = roster
        self._by_id = {person.id.casefold(): person for person in people}
        self._by_alias: dict[str, set[Person]] = defaultdict(set)
        for person in people:
            for alias in (person.id, person.name, *person.other_ids):
                mailbox = alias.partition("@")[0]
                self._by_alias[_words(alias)].add(person)
                self._by_alias[_words(mailbox)].add(person)
        self._by_alias.pop("", None)

    def find(self, student: Student) -> set[Person]:
        """Everyone who this student could be."""
        if student.lms and student.lms == self._roster.lms:
            return self._find_by_id(student)
        return self._find_by_alias(student)

    def _find_by_id(self, student: Student) -> set[Person]:
        person = self._by_id.get(student.lms_id.casefold())
        if person is None:
            return set()
        row = self._roster.rows[person.row]
        if student.lms == "moodle" and not _is_named(row, student.name):
            return set()  # a group's id can equal some participant's
        return {person}

    def _find_by_alias(self, student: Student) -> set[Person]:
        aliases = [student.key, student.name]
        if not self._roster.lms:  # one LMS's ids mean nothing in another's roster
            aliases.append(student.lms_id)
        for alias in aliases:
            if found := self._by_alias.get(_words(alias)):
                return found
        return set()


def _claims(
    students: list[Student], roster: Roster, people: list[Person]
) -> dict[Person, list[Student]]:
    """The students who match each person and no other. The rest are given a note."""
    directory = _Directory(roster, people)
    claims: dict[Person, list[Student]] = {}
    for student in students:
        found = directory.find(student)
        if len(found) == 1:
            (person,) = found
            claims.setdefault(person, []).append(student)
        else:
            whom = "several people" if found else "nobody"
            student.notes.append(f"Matches {whom} on the roster.")
            if student.lms == roster.lms:
                student.lms_id = ""
    return claims


def _absentee(person: Person, lms: str, taken: set[str]) -> Student:
    key = _key(person, lms)
    if key in taken:
        key += " (roster)"
    return Student(key=key, doubt="Nothing was handed in.")


def _fill_in(student: Student, person: Person, roster: Roster) -> None:
    student.name = person.name or student.name
    if roster.lms:
        student.lms = roster.lms
        student.lms_id = person.id
    # Only the English worksheet can be read for lateness.
    if student.files and roster.column("identifier") is not None:
        status = roster.cell(person.row, roster.column("status"))
        if status:
            student.late = bool(re.search(r"\blate\b", status))


def _key(person: Person, lms: str) -> str:
    """What the download would have called this person, so that a late file finds the same row."""
    if lms == "canvas":
        return re.sub(r"\W", "", person.name.lower()) + f"_{person.id}"
    if lms == "moodle":
        return f"{person.name or 'Participant'}_{person.id}"
    return person.id


def _words(name: str) -> str:
    """Equal for "Núñez, José" and "jose_nunez"."""
    decomposed = unicodedata.normalize("NFKD", name)
    bare = "".join(letter for letter in decomposed if not unicodedata.combining(letter))
    bare = re.sub(r"['\u2019]", "", bare.casefold())
    words = re.findall(r"[^\W_]+", bare)
    if not any(word.isdigit() for word in words):  # the parts of an id keep their order
        words.sort()
    return " ".join(words)


def _is_named(row: list[str], name: str) -> bool:
    """Any cell will do: headers are translated, and blind marking leaves only "Participant"."""
    words = set(_words(name).split())
    cells = (set(_words(cell).split()) for cell in (row[0].rstrip("0123456789"), *row[1:]))
    return any(cell and cell <= words for cell in cells)
