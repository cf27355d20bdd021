"""Matching the students of a download to the people on a roster."""

from collections import defaultdict

from grader.classroom.identity import Candidates, Directory, identity_of
from grader.classroom.lms.download import earlier_key
from grader.classroom.lms.grades import LmsColumn
from grader.classroom.lms.groups import GroupList, share_work
from grader.classroom.lms.repositories import owners
from grader.classroom.lms.roster import Person, Roster
from grader.classroom.lms.systems import SYSTEMS
from grader.classroom.records import NOTHING_HANDED_IN, Student
from grader.errors import UsageError
from grader.text import first_few

_WORK = (".py", ".ipynb", ".zip")


def enrol(
    students: list[Student],
    roster: Roster,
    column: LmsColumn | None = None,
    groups: GroupList | None = None,
) -> list[Student]:
    """Match the students to the roster, and add those on it for whom the download has nothing.

    The given students are changed in place. They get the roster's name and ids, and what it holds
    in the exercise's `column`.
    """
    lms = SYSTEMS[roster.lms]
    is_its_download = any(student.lms == roster.lms for student in students)
    students = lms.identify(students, roster)
    matches = _matches(students, roster)
    if groups:
        students, matches = share_work(students, matches, groups, roster)
    claims: dict[Person, list[Student]] = defaultdict(list)
    for student in students:
        if person := matches[student.key].certain:
            claims[person].append(student)
    if students and not claims:
        raise UsageError(
            f"Nobody in {roster.path} matches a submission, such as {students[0].key!r}. "
            "Is it the roster of this course and assignment? If that is a group, give --groups."
        )
    _add_second_attempts(students, matches, claims)
    teams = _note_teams(claims, roster)
    absent = _absentees(students, matches, roster, teams)
    for student in students:
        if not matches[student.key].certain:
            _leave_unmatched(student, matches[student.key], roster)
    enrolled = []
    for person in roster.people:
        claimants = claims.get(person) or [absent[person]]
        for student in claimants:
            fill_in(student, person, roster, column)
            enrolled.append((student, person))
            if len(claimants) > 1:
                keys = " and ".join(each.key for each in claimants)
                student.doubt = f"{keys} are the same person on the roster."
    lms.read_statuses(enrolled, roster, is_its_download)
    return [*students, *absent.values()]


def enrol_again(students: list[Student], roster: Roster, column: LmsColumn | None) -> None:
    """Give students who are matched already all else that the roster says of them."""
    people = {person.id: person for person in roster.people}
    enrolled = [(each, people[each.roster_id]) for each in students if each.roster_id in people]
    teams = _note_teams({person: [each] for each, person in enrolled if each.files}, roster)
    for student, person in enrolled:
        fill_in(student, person, roster, column)
        if teams and student.doubt == NOTHING_HANDED_IN:
            student.doubt = _may_be_in(teams)
    SYSTEMS[roster.lms].read_statuses(enrolled, roster, is_its_download=False)


def fill_in(student: Student, person: Person, roster: Roster, column: LmsColumn | None) -> None:
    """Give a student the roster's name and ids for them, and what the LMS has in this column."""
    student.ids = dict(identity_of(student).ids) | person.ids
    student.name = person.name or student.name
    student.email = person.email or student.email
    student.roster_id = person.id
    student.lms_grade = roster.cell(person.row, column.index if column else None)
    student.locked = SYSTEMS[roster.lms].is_locked(person, roster)
    if roster.lms:
        student.lms = roster.lms
        student.lms_id = person.id


def _matches(students: list[Student], roster: Roster) -> dict[str, Candidates[Person]]:
    """Return everyone on the roster that each student could be, by the student's key."""
    directory = Directory((person, person.identity) for person in roster.people)
    own = [each for each in students if roster.lms and each.lms == roster.lms]
    matches = SYSTEMS[roster.lms].match_own(own, roster)
    for student in students:
        if student.key not in matches:
            # One LMS's ids mean nothing in another's roster.
            labels = [student.key] if roster.lms else [student.key, student.lms_id]
            matches[student.key] = directory.find(identity_of(student), *labels)
    repositories = [] if own else [each for each in students if not each.lms]
    for key, person in owners(repositories, roster).items():
        if not matches[key].fitting:
            matches[key] = Candidates({person})
    return matches


def _add_second_attempts(
    students: list[Student],
    matches: dict[str, Candidates[Person]],
    claims: dict[Person, list[Student]],
) -> None:
    """Count `ada-1` as a second claim on ada's place, if the roster has no `ada-1`."""
    for student in students:
        first = matches.get(earlier_key(student.key))
        if not student.lms and not matches[student.key].fitting and first and first.certain:
            matches[student.key] = first
            claims[first.certain].append(student)


def _note_teams(claims: dict[Person, list[Student]], roster: Roster) -> list[str]:
    """Note which work is a group's, though filed under one member, and return its keys."""
    named = [(each, person.name) for person, claimants in claims.items() for each in claimants]
    teams = SYSTEMS[roster.lms].filed_as_groups(named)
    for student, _ in named:
        if student.key in teams:
            student.group_id = student.lms_id
    return teams


def _leave_unmatched(student: Student, match: Candidates[Person], roster: Roster) -> None:
    if match.namesakes and not match.fitting:
        student.notes.append("The roster has this name, but with another email or id.")
    else:
        whom = "several people" if match.fitting else "nobody"
        student.notes.append(f"Matches {whom} on the roster.")
    if SYSTEMS[student.lms].names_a_person(student):
        student.ids = dict(identity_of(student).ids)
    if student.lms == roster.lms:
        student.lms_id = ""


def _absentees(
    students: list[Student],
    matches: dict[str, Candidates[Person]],
    roster: Roster,
    teams: list[str],
) -> dict[Person, Student]:
    """Make a student of everyone whom no work clearly matches.

    Work that may be theirs must keep them from a zero for handing in nothing.
    """
    lms = SYSTEMS[roster.lms]
    unclaimed = [each for each in students if not matches[each.key].certain]
    maybe: dict[Person, list[str]] = defaultdict(list)
    for student in unclaimed:
        for person in matches[student.key].fitting | matches[student.key].namesakes:
            maybe[person].append(student.key)

    doubt = NOTHING_HANDED_IN
    if teams:
        doubt = _may_be_in(teams)
    elif strays := [each.key for each in unclaimed if _is_stray(each, matches[each.key], roster)]:
        doubt = f"The work filed as {first_few(strays, 3)} matches nobody, and could be theirs."

    taken = {student.key for student in students}
    claimed = {match.certain for match in matches.values()}
    absent = {}
    for person in roster.people:
        if person not in claimed:
            key = lms.key(person)
            student = Student(key=f"{key} (roster)" if key in taken else key, doubt=doubt)
            if keys := " or ".join(maybe[person]):
                student.doubt = f"The work filed as {keys} could be theirs or a namesake's."
            absent[person] = student
    return absent


def _may_be_in(teams: list[str]) -> str:
    return (
        f"They may be in a group: {first_few(teams, 2)} is not filed under a student's name. "
        "Give --groups, or a `total` mark."
    )


def _is_stray(student: Student, match: Candidates[Person], roster: Roster) -> bool:
    """Return whether this is work that could be anyone's on the roster."""
    if match.fitting or match.namesakes:
        return False
    if student.lms == roster.lms and SYSTEMS[student.lms].names_a_person(student):
        return False  # they have left the class
    return any(file.path.lower().endswith(_WORK) for file in student.files)
