"""Matching the students of a download to the people on a roster."""

from grader.classroom.lms.directory import Directory
from grader.classroom.lms.roster import Person, Roster
from grader.classroom.lms.systems import SYSTEMS
from grader.classroom.records import NOTHING_HANDED_IN, Student
from grader.errors import UsageError

_Claims = dict[Person, list[Student]]


def enrol(students: list[Student], roster: Roster) -> list[Student]:
    """Match the students to the roster, and add those on it who handed in nothing.

    The given students are changed in place: they get the roster's name and id.
    """
    lms = SYSTEMS[roster.lms]
    students = lms.identify(students, roster)
    claims, maybe = _claims(students, roster)
    if students and not claims:
        raise UsageError(
            f"Nobody in {roster.path} matches a submission, such as {students[0].key!r}. "
            "Is it the roster of this course and assignment?"
        )
    taken = {student.key for student in students}
    absent = []
    for person in roster.people:
        claimants = claims.get(person)
        if not claimants:
            claimants = [_absentee(lms.key(person), taken, maybe.get(person, []))]
            absent += claimants
        for student in claimants:
            _fill_in(student, person, roster)
        if len(claimants) > 1:
            keys = " and ".join(student.key for student in claimants)
            for student in claimants:
                student.doubt = f"{keys} are the same person on the roster."
    return students + absent


def _claims(students: list[Student], roster: Roster) -> tuple[_Claims, _Claims]:
    """Return two maps from a person to students: those who match only them, and those who may."""
    directory = Directory(roster)
    claims: _Claims = {}
    maybe: _Claims = {}
    for student in students:
        found = SYSTEMS[student.lms].find(student, directory)
        if len(found) == 1:
            (person,) = found
            claims.setdefault(person, []).append(student)
        else:
            whom = "several people" if found else "nobody"
            student.notes.append(f"Matches {whom} on the roster.")
            if student.lms == roster.lms:
                student.lms_id = ""
            for person in found:
                maybe.setdefault(person, []).append(student)
    return claims, maybe


def _absentee(key: str, taken: set[str], maybe: list[Student]) -> Student:
    """Make a student of someone whom no work clearly matches.

    Work that may be theirs must keep them from a zero for handing in nothing.
    """
    if key in taken:
        key += " (roster)"
    if maybe:
        keys = " or ".join(student.key for student in maybe)
        return Student(key=key, doubt=f"The work filed as {keys} could be theirs or a namesake's.")
    return Student(key=key, doubt=NOTHING_HANDED_IN)


def _fill_in(student: Student, person: Person, roster: Roster) -> None:
    student.name = person.name or student.name
    student.email = person.email or student.email
    student.roster_id = person.id
    if roster.lms:
        student.lms = roster.lms
        student.lms_id = person.id
    if student.files:
        SYSTEMS[roster.lms].read_status(student, person, roster)
