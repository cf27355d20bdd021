"""Reading late.yaml: the due time, the penalty, and what holds for single students."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta, tzinfo
from pathlib import Path
from statistics import multimode
from typing import Literal, TypeVar
from zoneinfo import ZoneInfo, available_timezones

import yaml

from grader.classroom.marking.lateness import (
    UNITS,
    Amount,
    LatePolicy,
    instants,
    is_same_minute,
    lms_due,
)
from grader.classroom.marking.names import StudentNames
from grader.classroom.records import Student
from grader.errors import ExerciseError, UsageError
from grader.exercise.yaml.document import Document
from grader.text import suggest

T = TypeVar("T")

LATE_FILE = "late.yaml"

_KEYS_THAT_NEED_DUE = ["penalty", "grace", "cap", "assume_late_by", "extensions", "submitted"]
_KEYS = ["due", "zone", *_KEYS_THAT_NEED_DUE, "excused"]
_KEYS_ABOUT_STUDENTS = ["extensions", "submitted", "excused"]
END_OF_DAY = time(23, 59, 59)
_NUMBER = r"\d{1,6}(?:[.,]\d+)?"
_AMOUNT = re.compile(rf"(?P<value>{_NUMBER}) ?(?P<unit>%|points?)")
_PENALTY = re.compile(r"(?P<amount>.+?)( ?(per|a|an|each|/) ?(?P<per>day|hour|minute))?")
_SPAN = re.compile(rf"({_NUMBER}) ?(day|hour|minute|d|h|min)s?\b,? ?")
_TIME = re.compile(
    r"(?P<day>\d{4}-\d\d-\d\d)([ T](?P<clock>\d?\d:\d\d(:\d\d)?) ?(?P<offset>Z|[+-]\d\d:\d\d)?)?"
)


def read_late_policy(folder: Path, names: StudentNames, students: Sequence[Student]) -> LatePolicy:
    """Read a folder's late.yaml.

    Without one, lateness costs nothing. A UsageError lists every problem, with its line.
    """
    path, problems = folder / LATE_FILE, list[str]()
    if not path.exists():
        return LatePolicy()
    try:
        document = Document(path, str(path), problems)
    except ExerciseError as error:
        raise UsageError(str(error)) from error
    policy = _Reader(document, names).policy()
    if problems:
        raise UsageError("\n".join(problems))
    due, usual = policy.due, multimode(lms_due(student, policy.zone) for student in students)
    return replace(
        policy, is_the_lmss=any(is_same_minute(due, each) for each in usual if due and each)
    )


class _Reader:
    """A reader that takes each value as typed, since YAML would make a number of student 007."""

    def __init__(self, document: Document, students: StudentNames) -> None:
        self._document, self._students = document, students
        self._nodes: dict[str, yaml.Node] = {}
        for key, value in self._pairs(document.root, "due: 2026-03-02 23:59"):
            if key.value not in _KEYS:
                advice = suggest(str(key.value), _KEYS)
                document.complain(key, f"unknown key `{key.value}`. {advice}")
            elif key.value in self._nodes:
                document.complain(key, f"`{key.value}` is given twice. Keep one.")
            elif value.value:
                self._nodes[key.value] = value
            elif key.value not in _KEYS_ABOUT_STUDENTS:
                document.complain(key, f"`{key.value}` is empty. Give a value, or remove the line.")

    def policy(self) -> LatePolicy:
        excused = self._excused()
        penalty, per = self._value("penalty", _penalty) or (None, None)
        grace = self._value("grace", _span) or timedelta()
        cap = self._value("cap", _amount)
        assumed = self._value("assume_late_by", _span)
        self._require("due", by=_KEYS_THAT_NEED_DUE, example="2026-03-02 23:59")
        self._require("penalty", by=["grace", "cap"], example="10% per day")
        self._require("zone", by=["due"], example="America/New_York")
        zone = self._value("zone", parse_zone)
        due = zone and self._value("due", lambda text: parse_due_time(text, zone, END_OF_DAY))
        if not zone or not due:
            return LatePolicy(excused=excused)
        return LatePolicy(
            due=due,
            zone=zone,
            penalty=penalty,
            per=per,
            grace=grace,
            cap=cap,
            assume_late_by=assumed,
            extensions=self._by_student("extensions", lambda text: _extension(text, due, zone)),
            submitted=self._by_student("submitted", lambda text: parse_time(text, zone, None)),
            excused=excused,
        )

    def _require(self, key: str, by: list[str], example: str) -> None:
        needing = [name for name in by if name in self._nodes]
        if needing and key not in self._nodes:
            problem = f"`{needing[0]}` needs `{key}`. Add a line such as `{key}: {example}`."
            self._document.complain(self._nodes[needing[0]], problem)

    def _value(self, key: str, parse: Callable[[str], T]) -> T | None:
        return self._parse(self._nodes[key], parse) if key in self._nodes else None

    def _parse(self, node: yaml.Node, parse: Callable[[str], T]) -> T | None:
        try:
            if not isinstance(node, yaml.ScalarNode):
                raise UsageError("expected one value here.")
            return parse(" ".join(node.value.split()))
        except UsageError as error:
            self._document.complain(node, str(error))
            return None

    def _pairs(self, node: yaml.Node | None, example: str) -> list[tuple[yaml.Node, yaml.Node]]:
        if isinstance(node, yaml.MappingNode):
            return list(node.value)
        if node is not None:
            self._document.complain(node, f"expected `key: value` lines, such as `{example}`.")
        return []

    def _by_student(self, key: str, parse: Callable[[str], T]) -> dict[str, T]:
        values: dict[str, T] = {}
        for name, node in self._pairs(self._nodes.get(key), "ada: 2026-03-04 12:00"):
            student, value = self._parse(name, self._students.key_of), self._parse(node, parse)
            if student in values:
                self._document.complain(name, f"{student} is in `{key}` twice.")
            elif student is not None and value is not None:
                values[student] = value
        return values

    def _excused(self) -> frozenset[str]:
        if (node := self._nodes.get("excused")) is None:
            return frozenset()
        names = node.value if isinstance(node, yaml.SequenceNode) else [node]
        return frozenset(filter(None, (self._parse(name, self._students.key_of) for name in names)))


def parse_zone(text: str) -> ZoneInfo:
    """Parse the name of a place's time zone."""
    # "EST" is a zone too, but one without daylight saving, which is seldom what is meant.
    if text == "UTC" or "/" in text:
        try:
            return ZoneInfo(text)
        except (KeyError, ValueError, OSError):
            pass
    places = sorted(name for name in available_timezones() if "/" in name)
    close = [name for name in places if text.casefold().replace(" ", "_") in name.casefold()]
    example = close[0] if len(close) == 1 else "America/New_York"
    raise UsageError(f"`{text}` is not the name of a place's time zone, such as `{example}`.")


def parse_time(text: str, zone: tzinfo, default_clock: time | None) -> datetime:
    """Parse a day and a time. A day alone gets `default_clock`, or is refused if that is None."""
    advice = "Write it as `2026-03-02 23:59`."
    match = _TIME.fullmatch(text)
    if not match or not (match["clock"] or default_clock):
        raise UsageError(f"`{text}` is not a day and a time. {advice}")
    try:
        day = date.fromisoformat(match["day"])
        if not match["clock"] and default_clock:
            return _in_zone(datetime.combine(day, default_clock), zone)
        hour, _, rest = match["clock"].partition(":")
        offset = (match["offset"] or "").replace("Z", "+00:00")
        return _in_zone(datetime.fromisoformat(f"{day} {hour:0>2}:{rest}{offset}"), zone)
    except (ValueError, OverflowError, OSError) as error:
        raise UsageError(f"there is no such time as `{text}`. {advice}") from error


def parse_due_time(text: str, zone: tzinfo, default_clock: time) -> datetime:
    """Parse a due time. One that has no seconds runs to the end of its minute."""
    moment = parse_time(text, zone, default_clock)
    match = _TIME.fullmatch(text)
    return moment.replace(second=59) if match and (match["clock"] or "").count(":") == 1 else moment


def _in_zone(moment: datetime, zone: tzinfo) -> datetime:
    if len(instants(moment, zone)) > 1:
        example = moment.replace(tzinfo=zone).isoformat(" ", "minutes")
        raise UsageError(
            f"the clocks change on that day, so {moment:%H:%M} comes twice or not at all. "
            f"Give it with its offset, such as `{example}`."
        )
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)


def _extension(text: str, due: datetime, zone: tzinfo) -> datetime | Literal["waived"]:
    """Parse an extension into the student's own due time.

    Whole days keep the time on the clock, even if the clocks change in between.
    """
    if text.casefold() == "waived":
        return "waived"
    clock = due.astimezone(zone)
    if re.match(r"\d{4}-", text):
        return parse_due_time(text, zone, clock.time())
    try:
        span = _span(text)
    except UsageError:
        raise UsageError(
            f"`{text}` is no extension. Write `2 days`, `2026-03-04 12:00` or `waived`."
        ) from None
    days = timedelta(days=span.days if "d" in text.casefold() else 0)
    return datetime.fromtimestamp((clock + days).timestamp() + (span - days).total_seconds(), zone)


def _span(text: str) -> timedelta:
    lowered = text.casefold()
    if lowered != "0" and (not lowered or _SPAN.sub("", lowered)):
        raise UsageError(f"`{text}` is no length of time. Write it as `15 minutes` or `2 days`.")
    sizes = {unit[0]: seconds for unit, seconds in UNITS.items()}
    seconds = sum(_number(value) * sizes[unit[0]] for value, unit in _SPAN.findall(lowered))
    if seconds > 1000 * UNITS["day"]:
        raise UsageError(f"`{text}` is more than 1,000 days.")
    return timedelta(seconds=seconds)


def _penalty(text: str) -> tuple[Amount, str | None]:
    match = _PENALTY.fullmatch(text.casefold())
    if not match or not _AMOUNT.fullmatch(match["amount"]):
        raise UsageError(
            f"`{text}` is no penalty. Write `10% per day`, `0.5 points per hour` or, for a "
            "penalty that is taken once, `20%`."
        )
    return _amount(match["amount"]), match["per"]


def _amount(text: str) -> Amount:
    match = _AMOUNT.fullmatch(text.casefold())
    if not match:
        raise UsageError(f"`{text}` is no amount. Write it as `50%` or `5 points`.")
    amount = Amount(_number(match["value"]), is_percentage=match["unit"] == "%")
    if amount.is_percentage and amount.value > 100:
        raise UsageError(f"`{text}` is more than 100%.")
    return amount


def _number(text: str) -> float:
    return float(text.replace(",", "."))
