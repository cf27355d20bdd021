"""Telling who handed in nothing from those whose work may be filed under another name."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from grader.classroom.identity import EMAIL
from grader.classroom.lms.roster import Roster
from grader.classroom.lms.systems import SYSTEMS
from grader.classroom.records import NOTHING_HANDED_IN
from grader.classroom.term.people import Member
from grader.classroom.term.sheets import GradeSheet


def note_unmatched(
    members: list[Member], sheets: Sequence[GradeSheet], roster: Roster | None
) -> None:
    """Note the sheets where a member has no row, though some row there may hold their work."""
    listed = {kind for person in roster.people for kind in person.ids} if roster else None
    strays = {member for member in members if _is_stray(member, listed)}
    unclear = {sheet.name for sheet in sheets if _is_group_work(sheet, members)}
    for member in strays:
        rows = member.rows.items()
        unclear |= {name for name, row in rows if not row.note.startswith(NOTHING_HANDED_IN)}
    sharing: dict[Hashable, list[Member]] = defaultdict(list)
    for member in members:
        for label in _name_and_ids(member):
            sharing[label].append(member)
    for member in members:
        doubted = {sheet.name for sheet in sheets} if member in strays else set(unclear)
        for other in {other for label in _name_and_ids(member) for other in sharing[label]}:
            if _could_be_one(member, other):
                doubted |= set(other.rows)
        member.unmatched = doubted - set(member.rows)


def _name_and_ids(member: Member) -> list[Hashable]:
    return [*member.identity.ids, *filter(None, [member.name])]


def _is_stray(member: Member, listed: set[str] | None) -> bool:
    """Return whether a member could be anyone: they are anonymous, a group, or known only by name.

    `listed` has the kinds of id on the roster, if there is one.
    """
    if not member.name and not member.identity.ids:
        return True
    if member.person:
        return False
    if listed is not None:
        return not member.identity.kinds & listed
    # With no LMS and no roster, the instructor's names for the files are all the ids there are.
    return bool(member.student.lms) and not member.identity.ids and len(member.rows) == 1


def _could_be_one(member: Member, other: Member) -> bool:
    """Return whether two members who share a name or an id may be the same person."""
    if not other.identity.ids or not member.identity.ids:
        return True
    if any(kind != EMAIL for kind, _ in member.identity.ids & other.identity.ids):
        return True
    are_both_listed = member.person and other.person and member.person != other.person
    do_meet = member.rows.keys() & other.rows.keys()
    return not (are_both_listed or do_meet or member.identity.is_surely_not(other.identity))


def _is_group_work(sheet: GradeSheet, members: list[Member]) -> bool:
    """Return whether a sheet that was graded with no roster has a group's work under one member."""
    if sheet.info.roster:  # then everyone has a row
        return False
    named = [
        (member.rows[sheet.name].student, _name_elsewhere(member, sheet))
        for member in members
        if sheet.name in member.rows
    ]
    return any(lms.filed_as_groups(named) for lms in SYSTEMS.values())


def _name_elsewhere(member: Member, sheet: GradeSheet) -> str:
    keys = (row.student.key for name, row in member.rows.items() if name != sheet.name)
    return member.identity.name or next(keys, "").rpartition("_")[0]
