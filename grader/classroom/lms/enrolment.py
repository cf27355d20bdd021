"""Matching the students of a download to the people on a roster."""

from grader.classroom.lms.directory import Directory
from grader.classroom.lms.roster import Person, Roster
from grader.classroom.lms.systems.table import SYSTEMS
from grader.classroom.student import NOTHING_HANDED_IN, Student
from grader.errors import UsageError


def enrol(students: list[Student], roster: Roster) -> list[Student]:
    """The students with their roster's name and id, and also those who handed in nothing."""
    lms = SYSTEMS[roster.lms]
    students = lms.identify(students, roster)
    claims = _claims(students, roster)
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
            claimants = [_absentee(lms.key(person), taken)]
            absent += claimants
        for student in claimants:
            _fill_in(student, person, roster)
        if len(claimants) > 1:
            keys = " and ".join(student.key for student in claimants)
            for student in claimants:
                student.doubt = f"{keys} are the same person on the roster."
    return students + absent


def _claims(students: list[Student], roster: Roster) -> dict[Person, list[Student]]:
    """The students who match each person and no other. The rest are given a note."""
    directory = Directory(roster)
    claims: dict[Person, list[Student]] = {}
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
    return claims


def _absentee(key: str, taken: set[str]) -> Student:
    if key in taken:
        key += " (roster)"
    return Student(key=key, doubt=NOTHING_HANDED_IN)


def _fill_in(student: Student, person: Person, roster: Roster) -> None:
    student.name = person.name or student.name
    student.email = person.email or student.email
    if roster.lms:
        student.lms = roster.lms
        student.lms_id = person.id
    if student.files:
        SYSTEMS[roster.lms].read_status(student, person, roster)
