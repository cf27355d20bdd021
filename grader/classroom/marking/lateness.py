"""How late a student was, and what that costs. Nothing here reads a file or a clock."""

import math
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta, timezone, tzinfo
from typing import Literal

from grader.classroom.records import NOTHING_HANDED_IN, Student
from grader.text import count

UNITS = {"day": 86400, "hour": 3600, "minute": 60}  # in seconds

NO_TIME_NOTE = "The download doesn't say when this was handed in, so there is no penalty."
_FOR_EVER = 1e12  # seconds


@dataclass(frozen=True)
class Amount:
    """Points, or a percentage of what the exercise is out of."""

    value: float
    is_percentage: bool = False

    def points(self, out_of: float) -> float:
        """Return the amount in points, for an exercise with this maximum."""
        return self.value * out_of / 100 if self.is_percentage else self.value


@dataclass(frozen=True)
class LatePolicy:
    """What late.yaml says.

    Every time in it has a zone, and students go by their keys. A due time is its last second.
    """

    due: datetime | None = None
    zone: tzinfo = timezone.utc
    penalty: Amount | None = None
    per: str | None = None  # one of UNITS, or None for a penalty that is taken once
    grace: timedelta = timedelta()
    cap: Amount | None = None
    assume_late_by: timedelta | None = None  # where the LMS says only "late"
    extensions: dict[str, datetime | Literal["waived"]] = field(default_factory=dict)
    submitted: dict[str, datetime] = field(default_factory=dict)
    excused: frozenset[str] = frozenset()
    is_the_lmss: bool = False  # this is the LMS's commonest due time, so it sets the others' too


@dataclass(frozen=True, slots=True)
class Lateness:
    """How late a student was, measured from their own due time."""

    late: bool | None = None
    seconds: float | None = None  # None where that isn't known
    note: str = ""  # for the student and the instructor alike


@dataclass(frozen=True, slots=True)
class _Delay:
    """The least and the most seconds after a due time at which the work came."""

    least: float
    most: float
    note: str = ""


def assess_lateness(
    policy: LatePolicy, student: Student, out_of: float
) -> tuple[Lateness, float | None]:
    """Return a student's lateness, and the points that it costs, or None if that is unknown."""
    has_no_work = student.doubt == NOTHING_HANDED_IN and student.key not in policy.submitted
    if policy.due is None or has_no_work:
        return Lateness(student.late, student.late_seconds), 0
    extension = policy.extensions.get(student.key)
    if extension == "waived":
        return Lateness(late=False, note="Any penalty for lateness is waived."), 0
    due = _own_due(policy, policy.due, student)
    delay = _delay(policy, student, due)
    if delay is None:
        return Lateness(note=NO_TIME_NOTE), 0
    if extension and extension.timestamp() > due.timestamp():
        delay, due = _extended(policy, student, delay, due, extension), extension

    least, most = max(0, delay.least), max(0, delay.most)
    cost = _cost(policy, least, out_of)
    if cost != _cost(policy, most, out_of):
        return Lateness(late=True, note=f"{delay.note} So the penalty is not known yet."), None
    notes = [delay.note] if delay.note and most else []
    if due.timestamp() != policy.due.timestamp():
        notes.append(f"The due time was moved to {due.astimezone(policy.zone):%Y-%m-%d %H:%M}.")
    elif extension and extension.timestamp() < due.timestamp():
        notes.append("The extension ends before the due time, so it changes nothing.")
    if least != most:
        return Lateness(late=True if least else None, note=" ".join(notes)), cost
    if least:
        within = ", within the grace period" if least <= policy.grace.total_seconds() else ""
        notes.append(f"Handed in {duration(least)} late{within}.")
    return Lateness(late=least > 0, seconds=least, note=" ".join(notes)), cost


def duration(seconds: float) -> str:
    """Put seconds into words, such as "2 days 3 hours".

    They are rounded up to a minute, as a penalty is to its unit.
    """
    left, parts = math.ceil(seconds / 60) * 60, []
    for unit, size in UNITS.items():
        whole, left = divmod(left, size)
        if whole:
            parts.append(count(whole, unit))
    return " ".join(parts)


def instants(time: datetime, zone: tzinfo) -> list[float]:
    """Return the timestamps that a time could mean. There are two around a change of clocks."""
    if time.tzinfo:
        return [time.timestamp()]
    return sorted({time.replace(tzinfo=zone, fold=fold).timestamp() for fold in (0, 1)})


def lms_due(student: Student, zone: tzinfo) -> datetime | None:
    """Return the last second of the LMS's due time for a student, if it gives one."""
    if not student.due:
        return None
    return datetime.fromisoformat(student.due).replace(second=59, tzinfo=zone, fold=1)


def _own_due(policy: LatePolicy, usual: datetime, student: Student) -> datetime:
    """Return a student's due time before any extension in late.yaml.

    The LMS's counts if it is later, or if late.yaml only repeats the class's usual one from there.
    """
    own = lms_due(student, policy.zone)
    if own is None or is_same_minute(own, usual):
        return usual
    return own if policy.is_the_lmss or own.timestamp() > usual.timestamp() else usual


def is_same_minute(one: datetime, other: datetime) -> bool:
    """Return whether two times that have zones fall in one minute."""
    return one.timestamp() // 60 == other.timestamp() // 60


def _delay(policy: LatePolicy, student: Student, due: datetime) -> _Delay | None:
    """Return how long after the due time the work came, or None if nothing is known.

    A time that the instructor gives outranks the LMS's.
    """
    if given := policy.submitted.get(student.key):
        return _after(due, given, policy.zone)
    if student.time_doubt:
        return _Delay(0, _FOR_EVER, student.time_doubt)
    measured = _lms_measure(student)
    if student.submitted_at is None:
        if measured is not None:
            return _Delay(measured, measured)
        if student.late is None:
            return None
        return _only_late(policy) if student.late else _Delay(0, 0)
    delay = _after(due, student.submitted_at, policy.zone)
    if measured is None:
        if student.late is False and not delay.note:  # it may have no due time at all
            return replace(delay, note="The LMS doesn't call this late.")
        return delay
    # Under an hour, the LMS's measure has the seconds that its time lacks.
    if 0 < measured < UNITS["hour"] and 0 <= measured - (delay.least + due.second) < 60:
        return _Delay(measured, measured)
    # It knows of extensions that were given there. Its measure may be cut down to the hour.
    leeway = UNITS["hour" if measured >= UNITS["day"] else "minute"]
    if measured + leeway < delay.least or measured == 0 < delay.least:
        return _Delay(measured, measured, "The LMS has a later due time for this work.")
    return delay


def _extended(
    policy: LatePolicy, student: Student, delay: _Delay, due: datetime, extension: datetime
) -> _Delay:
    """Return the delay after an extension. It is never more than the `delay` without one."""
    time = policy.submitted.get(student.key) or (
        None if student.time_doubt else student.submitted_at
    )
    if time:
        return min(_after(extension, time, policy.zone), delay, key=lambda each: each.most)
    gained = extension.timestamp() - due.timestamp()
    return _Delay(delay.least - gained, delay.most - gained, delay.note)


def _after(due: datetime, time: datetime, zone: tzinfo) -> _Delay:
    delays = [instant - due.timestamp() for instant in instants(time, zone)]
    note = f"The clocks changed, and {time:%H:%M} could be either of two times."
    return _Delay(min(delays), max(delays), note if len(delays) > 1 else "")


def _lms_measure(student: Student) -> float | None:
    if student.late_seconds is None:
        return None
    # Moodle drops the smaller units, so its "2 days late" is into the third day.
    return student.late_seconds + (student.late_seconds >= UNITS["hour"]) / 2


def _only_late(policy: LatePolicy) -> _Delay:
    note = "The download says only that this was late."
    if policy.assume_late_by is None:
        return _Delay(1, _FOR_EVER, note)
    seconds = policy.assume_late_by.total_seconds()
    return _Delay(seconds, seconds, f"{note} How late is assumed.")


def _cost(policy: LatePolicy, seconds: float, out_of: float) -> float:
    """Return the penalty in points for being so late.

    Each unit that was begun counts. Past the grace period, they count from the due time.
    """
    if policy.penalty is None or seconds <= policy.grace.total_seconds():
        return 0
    times = math.ceil(seconds / UNITS[policy.per]) if policy.per else 1
    cap = policy.cap.points(out_of) if policy.cap else out_of
    return min(times * policy.penalty.points(out_of), cap, out_of)
