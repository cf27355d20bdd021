"""report.html: how the class did, who went wrong in the same way, and each student's work."""

import json
import zlib
from base64 import b64encode
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from markupsafe import Markup

from grader.checks.outcome import Exhibit
from grader.classroom.analysis.groups import wrong_alike
from grader.classroom.analysis.missed import is_missed_by_cases
from grader.classroom.marking.final import GradebookRow
from grader.classroom.outputs.pages import script, template
from grader.classroom.outputs.pages.statistics import STATUSES, ClassStatistics
from grader.classroom.outputs.results import lateness_in_words
from grader.classroom.storage.folder import ClassFolder
from grader.classroom.storage.reports import SubmissionResult
from grader.report import Report
from grader.report.code import Listing, code_html
from grader.report.exhibits import exhibits_html
from grader.report.html import failures_html

_PACK = 20  # students that are compressed together
_PICTURES_BYTES = 10 << 20  # for the whole class, so that the page still opens at once
_NO_ROOM = Exhibit("text", "There is no room here for this figure. `grade review` shows it.")


@dataclass
class _Gap:
    """A gap in the cases: the commands that would close it, and the students who got through."""

    commands: tuple[str, ...]
    failing: list[str]  # the checks that all of them fail
    members: list[str] = field(default_factory=list)


def overview(
    folder: ClassFolder, drawn: Callable[[GradebookRow], str] = lambda _: ""
) -> Iterator[bytes]:
    """Draw report.html. It comes in pieces, since it holds every student's result.

    `drawn` gives a `student_entry` that has been drawn already, if there is one.
    """
    info, rows = folder.info, folder.rows
    groups = wrong_alike(folder)
    source, allowed = script("search.js", "overview.js")
    pieces = template("overview.html").generate(
        title=info.title,
        course=info.course,
        exercise=info.exercise,
        rows=rows,
        statuses=STATUSES,
        statistics=ClassStatistics(rows, info.checks, info.max_score),
        groups=groups,
        missed=_gaps(folder),
        name_of={row.student.key: row.student.name or row.student.key for row in rows},
        title_of={student: group.title for group in groups for student in group.members},
        pack_size=_PACK,
        packs=_packs(folder, drawn),
        script=source,
        allowed=allowed,
    )
    return map(str.encode, pieces)


def _gaps(folder: ClassFolder) -> list[_Gap]:
    """Return the gaps in the cases, the largest first.

    The same commands are offered once, whichever properties found them.
    """
    gaps: dict[tuple[str, ...], _Gap] = {}
    for row in folder.rows:
        if row.report and is_missed_by_cases(row.report) and (result := folder.result(row)):
            failing = [check.name for check in row.report.checks if check.failed]
            commands = tuple(result.add_case)
            gap = gaps.setdefault(commands or tuple(failing), _Gap(commands, failing))
            gap.failing = [name for name in gap.failing if name in failing]
            gap.members.append(row.student.key)
    return sorted(gaps.values(), key=lambda gap: -len(gap.members))


def _packs(folder: ClassFolder, drawn: Callable[[GradebookRow], str]) -> Iterator[str]:
    """Yield the students' HTML in compressed batches, in the table's order.

    The larger a page is, the more slowly it opens.
    """
    for start in range(0, len(folder.rows), _PACK):
        entries = [drawn(row) or _entry(folder, row) for row in folder.rows[start : start + _PACK]]
        yield b64encode(zlib.compress(f"[{', '.join(entries)}]".encode())).decode()


def _entry(folder: ClassFolder, row: GradebookRow) -> str:
    result = folder.result(row)
    code = result.listings if result else folder.listings(row)
    return student_entry(row, result, code, len(folder.rows))


def student_entry(
    row: GradebookRow, result: SubmissionResult | None, code: list[Listing], class_size: int
) -> str:
    """Return, as JSON, the HTML that is shown when a student is opened."""
    grade = Markup(template("student.html").render(row=row, lateness=lateness_in_words(row)))
    findings = _findings(result.report, _PICTURES_BYTES // class_size) if result else ""
    return json.dumps({"result": grade + findings, "code": code_html(code)})


def _findings(report: Report, room_for_pictures: int) -> Markup:
    """Draw what the checks found, and the work that is left to a person."""
    card = Markup('<div class="card"><h3>{}</h3>{}</div>')
    cards = []
    for check in report.checks:
        exhibits = []
        for exhibit in check.exhibits:
            is_picture = exhibit.form in ("png", "jpeg")
            room_for_pictures -= len(exhibit.content) if is_picture else 0
            exhibits.append(_NO_ROOM if is_picture and room_for_pictures < 0 else exhibit)
        if exhibits:
            cards.append(card.format(check.name, exhibits_html(exhibits)))
    return Markup().join([failures_html(report), *cards])
