"""Joining each person's rows from every exercise. Where that is unsure, they stay apart."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from grader.classroom.identity import ANONYMOUS, Candidates, Directory, Identity, identity_of, words
from grader.classroom.lms.enrolment import fill_in
from grader.classroom.lms.roster import Person, Roster
from grader.classroom.lms.systems import SYSTEMS
from grader.classroom.marking.final import GradebookRow
from grader.classroom.records import Student
from grader.classroom.term.sheets import GradeSheet


@dataclass(eq=False)
class Member:
    """One person in the gradebook."""

    student: Student  # as the exercise that knows most of them has it
    identity: Identity  # all that the exercises know of them
    rows: dict[str, GradebookRow] = field(default_factory=dict)  # by the sheet's name
    matched_by_name: bool = False
    person: Person | None = None  # on the roster that the import file goes by
    notes: list[str] = field(default_factory=list)
    unmatched: set[str] = field(default_factory=set)  # sheets where another's row may be theirs

    @property
    def name(self) -> str:
        """The name to match them by, which is empty if they are anonymous."""
        return (
            "" if self.student.name == ANONYMOUS else words(self.student.name or self.student.key)
        )


def members_of(sheets: Sequence[GradeSheet], roster: Roster | None) -> list[Member]:
    """Join the sheets' rows into one member for each person.

    Rows are joined by their ids, then by the same key, and then by a name that is one person's.
    """
    listed = Counter(words(person.name) for person in roster.people) if roster else Counter()
    members = _joined(_by_ids(sheets), _key_in(sheets))
    members = _joined(
        members, lambda each: each.name if listed[each.name] < 2 else "", by_name=True
    )
    return _in_order(members)


def enrolled(members: list[Member], roster: Roster) -> list[Member]:
    """Return the members with their ids on the roster, and also those who are only on it."""
    directory = Directory((person, person.identity) for person in roster.people)
    claims: dict[Person, list[Member]] = defaultdict(list)
    found = []
    for member in members:
        match = _on_roster(member, directory)
        if match.certain:
            claims[match.certain].append(member)
        else:
            whom = "several people" if match.fitting else "nobody"
            member.notes.append(f"Matches {whom} on the roster.")
            found.append(_without_id(member, roster))
    taken = {member.student.key for member in members}
    for person in roster.people:
        rivals = claims[person]
        if not rivals:
            key = SYSTEMS[roster.lms].key(person)
            rivals = [Member(Student(f"{key} (roster)" if key in taken else key), person.identity)]
        if _never_meet(rivals):
            found.append(_put_on_roster(_join(rivals), person, roster))
            continue
        found += [_put_on_roster(member, person, roster) for member in rivals]
        _keep_out(rivals, roster)
    return _in_order(found)


def take_ids(members: list[Member], newest: GradeSheet, roster: Roster) -> None:
    """Give the members the ids to import by, which are those of the newest sheet's roster."""
    people = {person.id: person for person in roster.people}
    claims: dict[str, list[Member]] = defaultdict(list)
    for member in members:
        if row := member.rows.get(newest.name):
            member.student, member.person = row.student, people.get(row.student.roster_id)
        elif roster.lms == "moodle":  # in this worksheet, their id may be someone else's
            _without_id(member, roster)
        if member.student.lms == roster.lms and member.student.lms_id:
            claims[member.student.lms_id].append(member)
    for rivals in claims.values():
        if len(rivals) > 1:
            _keep_out(rivals, roster)


def _keep_out(rivals: list[Member], roster: Roster) -> None:
    """Keep members who claim one person's place out of the import file."""
    keys = " and ".join(member.student.key for member in rivals)
    for member in rivals:
        _without_id(member, roster).notes.append(f"{keys} are the same person on the roster.")


def _without_id(member: Member, roster: Roster) -> Member:
    if member.student.lms == roster.lms:
        member.student = replace(member.student, lms_id="")
    return member


def _by_ids(sheets: Sequence[GradeSheet]) -> list[Member]:
    shared = _shared_ids(sheets)
    members, directory = [], Directory[Member]()
    for sheet in sheets:
        for row in sheet.rows:
            identity = identity_of(row.student)
            own = Identity(identity.name, identity.ids - shared)
            member = Candidates(directory.by_ids(own)).certain
            if member is None or sheet.name in member.rows:
                member = Member(row.student, identity)
                members.append(member)
            member.rows[sheet.name] = row
            member.identity |= identity
            directory.add(member, own)
    return members


def _shared_ids(sheets: Sequence[GradeSheet]) -> set[tuple[str, str]]:
    """Return the ids that two rows of one sheet have, as when two students share an email."""
    shared = set()
    for sheet in sheets:
        holders = Counter(id for row in sheet.rows for id in identity_of(row.student).ids)
        shared |= {id for id, rows in holders.items() if rows > 1}
    return shared


def _key_in(sheets: Sequence[GradeSheet]) -> Callable[[Member], Hashable]:
    """Return a function that gives a member's key.

    Moodle's keys hold one assignment's numbers, so they are equal only within one download.
    """
    downloads = {
        sheet.name: hash((sheet.info.roster, *(row.student.key for row in sheet.rows)))
        for sheet in sheets
    }

    def key(member: Member) -> Hashable:
        student = member.student
        is_numbered = student.lms == "moodle" and student.key.endswith(f"_{student.lms_id}")
        return (student.key, downloads[next(iter(member.rows))]) if is_numbered else student.key

    return key


def _joined(
    members: list[Member], label: Callable[[Member], Hashable], by_name: bool = False
) -> list[Member]:
    """Join the members who have the same label, unless they could be different people."""
    labelled: dict[Hashable, list[Member]] = defaultdict(list)
    for member in members:
        labelled[label(member) or member].append(member)
    joined = []
    for alike in labelled.values():
        if len(alike) > 1 and _never_meet(alike) and not any(_disagreements(alike)):
            joined.append(_join(alike))
            joined[-1].matched_by_name |= by_name
        else:
            joined += alike
    return joined


def _disagreements(members: list[Member]) -> Iterator[set[str]]:
    return (one.identity.disagreements(other.identity) for one in members for other in members)


def _never_meet(members: list[Member]) -> bool:
    sheets = [sheet for member in members for sheet in member.rows]
    return len(sheets) == len(set(sheets))


def _join(alike: list[Member]) -> Member:
    best = max(alike, key=lambda member: len(member.identity.ids))
    joined = Member(best.student, best.identity)
    for member in alike:
        joined.identity |= member.identity
        joined.rows |= member.rows
        joined.matched_by_name |= member.matched_by_name
    return joined


def _on_roster(member: Member, directory: Directory[Person]) -> Candidates[Person]:
    student = member.student
    # Moodle's key holds a number that stands for somebody else in another assignment.
    labels = [] if student.lms == "moodle" and student.name else [student.key]
    if student.lms == "canvas" and not student.name:
        labels.append(student.lms_id)  # which a plain list may have
    return directory.find(member.identity, *labels)


def _put_on_roster(member: Member, person: Person, roster: Roster) -> Member:
    member.student, member.person = replace(member.student), person
    fill_in(member.student, person, roster, column=None)
    member.identity = person.identity | member.identity
    return member


def _in_order(members: list[Member]) -> list[Member]:
    return sorted(members, key=lambda member: (member.student.key.casefold(), member.student.key))
