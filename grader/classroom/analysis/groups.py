"""Which students are wrong in the same way, and what happened to each such group."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from grader.checks.registry import kind_named
from grader.classroom.marking.final import GradebookRow
from grader.classroom.storage.folder import ClassFolder
from grader.report import CheckResult, Report
from grader.report.failures import distinct_failures
from grader.storage import digest
from grader.text import printable
from grader.values.show import Marked

_AROUND = 24  # characters of a value, on each side of where it differs


@dataclass(frozen=True)
class FailureGroup:
    """Students whose work fails in the same way."""

    title: str  # what happened; unique among the groups
    hint: str | None  # if it is a known mistake
    members: list[str]  # the students' keys


def wrong_alike(folder: ClassFolder) -> list[FailureGroup]:
    """Group the students who fail alike, the largest group first.

    A group of one is listed only if it has a known mistake.
    """
    alike: dict[str, list[GradebookRow]] = defaultdict(list)
    for row in folder.rows:
        if (report := row.report) and report.behaviour:
            alike[report.mistake or digest(report.behaviour, _file_problem(report))].append(row)
    groups: dict[str, FailureGroup] = {}
    for rows in sorted(alike.values(), key=len, reverse=True):
        first = rows[0]
        is_listed = len(rows) > 1 or (first.report and first.report.mistake)
        if is_listed and (result := folder.result(first)):
            titles = list(_titles(result.report))
            titles.append(f"{titles[0]}, as for {first.student.key}")
            title = next(title for title in titles if title not in groups)
            members = [row.student.key for row in rows]
            groups[title] = FailureGroup(title, result.report.diagnosis, members)
    return list(groups.values())


def _file_problem(report: Report) -> str:
    """Return the first note on a file that passes nothing, cut where it names a line.

    An empty file and a misspelt name fail every check alike, and only this tells them apart.
    """
    if not report.notes or any(check.verdict == "passed" for check in report.checks):
        return ""
    # A note about loading names its line before what happened, so it can't be cut there.
    note = re.sub(r"(?<=file loaded, ).*?(line|cell) \d+(, line \d+)? ", "a line ", report.notes[0])
    return re.split(r"\. |,? (?:used )?(?:at )?(?:line|cell) \d|\.?$|\n", note)[0]


def _titles(report: Report) -> Iterator[str]:
    """Yield titles that are true of the whole group, the best first."""
    if report.mistake:
        yield report.mistake.replace("_", " ").capitalize()
    failures = distinct_failures(report.checks)
    if (problem := _file_problem(report)) and not any(each.check.detail for each in failures):
        yield f"Told “{problem}”"
    for failure in failures:
        yield _what_happened(failure.check)
    if not failures:
        yield "Fails the same checks"


def _what_happened(check: CheckResult) -> str:
    # Those who fail a property may each fail it on another input, and in another way.
    if kind_named(check.kind).is_general:
        return f"Fails “{check.name}”"
    if check.verdict == "failed" and check.detail and check.detail.actual:
        return f"Gives {_short(check.detail.actual)} in “{check.name}”"
    if raised := re.match(r"Your code raised (\w+)", check.message):
        return f"Raises {raised[1]} in “{check.name}”"
    endings = {"timeout": "Takes too long in", "memory": "Runs out of memory in"}
    return f"{endings.get(check.verdict, 'Fails')} “{check.name}”"


def _short(value: Marked) -> str:
    before = value.before if value.marked else ""
    if len(before) > _AROUND:
        before = "…" + before[-_AROUND:]
    rest = value.marked + value.after if value.marked else str(value)
    return " ".join((before + printable(rest, _AROUND)).split())
