"""What Moodle's grading worksheet says of each submission."""

import re
from collections.abc import Sequence

from grader.classroom.lms.roster import Person, Roster
from grader.classroom.lms.systems.base import local_time
from grader.classroom.records import NOTHING_HANDED_IN, Student

_SECONDS = {"year": 365 * 86400, "day": 86400, "hour": 3600, "min": 60, "sec": 1}
_SPAN = re.compile(rf"(\d+) ({'|'.join(_SECONDS)})s? ")
_LATE = re.compile(rf"({_SPAN.pattern})+late|\blate\b")
_EXTENSION = re.compile(r"Extension granted until: (.*?\d:\d\d(\s?[AaPp][Mm])?)")
_NO_SUBMISSION = "No submission"
_TIME_OR_NONE = re.compile(r"-|.*\d[:.]\d\d.*")
_YEAR = re.compile(r"\d{4}")


def is_english(roster: Roster) -> bool:
    """Return whether the worksheet is in English. Only then can its statuses and times be read."""
    return roster.column("identifier") is not None


def read_statuses(
    enrolled: Sequence[tuple[Student, Person]], roster: Roster, is_its_download: bool
) -> None:
    """Give the students Moodle's times and lateness, and doubt any work that the download lacks."""
    with_work = people_with_work(roster)
    statuses = {each: roster.value(each, "status") for each in roster.people if is_english(roster)}
    has_due_time = any("overdue" in each or _LATE.search(each) for each in statuses.values())
    maybe_late = set() if is_english(roster) else _maybe_late(roster)
    for student, person in enrolled:
        status = statuses.get(person, "")
        state = status.partition(" - ")[0]
        if status:
            student.due = _due(person, roster)
        if status and not state.startswith((_NO_SUBMISSION, "Reopened")):
            _read_times(student, person, roster, has_due_time)
        elif status and student.files and is_its_download:
            student.time_doubt = f"Moodle's worksheet says “{state}”, and has no time for this."
        elif person in maybe_late and student.files:
            student.time_doubt = "Moodle may call this late, but its worksheet is not in English."
        if student.files or with_work is None:
            continue
        if person in with_work:
            student.doubt = (
                f"Moodle has work of theirs{f' ({state})' if state else ''} that the download "
                "lacks. Download it again, or give a `total` mark."
            )
        elif is_its_download:
            student.doubt = NOTHING_HANDED_IN


def people_with_work(roster: Roster) -> set[Person] | None:
    """Return those who have handed anything in, or None if the worksheet doesn't say."""
    if is_english(roster):
        statuses = {each: roster.value(each, "status") for each in roster.people}
        if not any(statuses.values()):
            return None
        return {each for each, text in statuses.items() if text and _NO_SUBMISSION not in text}
    times = _time_columns(roster)
    if len(times) < 2:
        return None
    return {each for each in roster.people if roster.cell(each.row, times[-2]) != "-"}


def comments_column(roster: Roster) -> int | None:
    """Return the column of feedback comments, which comes after the time of the last grade."""
    if is_english(roster):
        return roster.column("feedback comments")
    times, last = _time_columns(roster), len(roster.header) - 1
    return last if times and times[-1] == last - 1 else None


def _due(person: Person, roster: Roster) -> str:
    """Return the person's own due time, with any override or extension, or "" if none is given."""
    extension = _EXTENSION.search(roster.value(person, "status"))
    times = roster.value(person, "due date"), extension[1] if extension else ""
    return max(map(local_time, times))


def _read_times(student: Student, person: Person, roster: Roster, has_due_time: bool) -> None:
    status = roster.value(person, "status")
    late = _LATE.search(status)
    student.late = bool(late)
    if late and (spans := _SPAN.findall(late[0])):
        student.late_seconds = sum(int(many) * _SECONDS[unit] for many, unit in spans)
    elif not late and (has_due_time or student.due or "Extension granted" in status):
        # Otherwise "not late" may only mean that Moodle was given no due time.
        student.late_seconds = 0
    modified = local_time(roster.value(person, "last modified (submission)"))
    student.submitted = modified or student.submitted
    if status.startswith("Draft"):
        student.notes.append("Moodle has this as a draft, which was never submitted.")


def _maybe_late(roster: Roster) -> set[Person]:
    """Return those whose translated status goes on to a length of time or a date."""
    end = min(_time_columns(roster), default=len(roster.header))
    return {
        person
        for person in roster.people
        if any(re.search(r" - .*\d", cell) for cell in roster.rows[person.row][1:end])
    }


def _time_columns(roster: Roster) -> list[int]:
    """Return the columns that hold a time or "-" for everyone, in whatever language.

    The last two are when the submission and the grade were modified.
    """

    def is_time(cell: str) -> bool:
        return bool(_TIME_OR_NONE.fullmatch(cell)) and (cell == "-" or bool(_YEAR.search(cell)))

    return [
        column
        for column in range(1, len(roster.header))
        if all(is_time(roster.cell(person.row, column)) for person in roster.people)
    ]
