"""report.html: how the class did, and which students went wrong in the same way."""

import math
import statistics
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from grader.checks.outcome import is_failure
from grader.checks.registry import KINDS
from grader.classroom.cells import number
from grader.classroom.folder import ClassFolder
from grader.classroom.reports import ClassInfo, Result
from grader.report.html import class_page, result_html


@dataclass
class Group:
    """Students, by their place in the table, whose work fails alike."""

    mistake: str | None
    hint: str | None
    failing: list[str]
    members: list[int] = field(default_factory=list)

    @property
    def title(self) -> str:
        if self.mistake:
            return self.mistake.replace("_", " ").capitalize()
        more = f" and {len(self.failing) - 1} more" if len(self.failing) > 1 else ""
        return f"Fails “{self.failing[0]}”{more}"


class _Tally:
    """The class's verdicts, and its groups."""

    def __init__(self, setup: ClassInfo) -> None:
        self._checks = setup.checks
        self.verdicts: list[Counter[str]] = [Counter() for _ in setup.checks]
        self.groups: dict[str, Group] = {}
        self.group_of: dict[int, Group] = {}
        self.uncaught: dict[tuple[str, str], Group] = {}  # by any case

    def add(self, index: int, result: Result) -> None:
        graded = result.report
        verdicts = [check.verdict for check in graded.checks]
        for counts, verdict in zip(self.verdicts, verdicts, strict=True):
            counts[verdict] += 1
        if not graded.behaviour:
            return
        results = zip(self._checks, verdicts, strict=True)
        failing = [check for check, verdict in results if is_failure(verdict)]

        def join(groups: dict[Any, Group], key: object) -> Group:
            new = Group(graded.mistake, graded.diagnosis, [check.name for check in failing])
            groups.setdefault(key, new).members.append(index)
            return groups[key]

        self.group_of[index] = join(self.groups, graded.mistake or graded.behaviour)
        kinds = [KINDS[check.kind] for check in failing]
        if any(kind.is_general for kind in kinds) and not any(kind.diagnoses for kind in kinds):
            join(self.uncaught, (graded.behaviour, next(iter(result.add_case), "")))


def overview(folder: ClassFolder) -> Iterator[bytes]:
    """The page, in pieces."""
    setup, rows = folder.info, folder.rows
    tally, details = _Tally(setup), {}
    for index, row in enumerate(rows):
        if result := folder.result(row):
            details[index] = row.submission[:16]
            tally.add(index, result)
    uncaught = sorted(tally.uncaught.items(), key=lambda item: -len(item[1].members))

    def results() -> Iterator[tuple[str, str]]:
        for key, index in {key: index for index, key in details.items()}.items():
            if result := folder.result(rows[index]):
                yield key, result_html(result.report, list_passed=False)

    scores = [row.score for row in rows if row.score is not None]
    return class_page(
        title=setup.title,
        rows=rows,
        number=number,
        graded=len(scores),
        max_score=setup.max_score,
        mean=round(statistics.fmean(scores), 1) if scores else None,
        median=statistics.median(scores) if scores else None,
        bars=_distribution(scores, setup.max_score),
        checks=zip([check[:3] for check in setup.checks], tally.verdicts, strict=True),
        groups=sorted(tally.groups.values(), key=lambda group: -len(group.members)),
        uncaught=[(group, command) for (_, command), group in uncaught],
        labels=tally.group_of,
        details=details,
        results=results(),
    )


def _distribution(scores: list[float], max_score: float) -> list[tuple[str, int]]:
    """A bar for each whole score where there are few, or else for each tenth of the points."""
    whole = max_score <= 30 and all(score % 1 == 0 for score in (*scores, max_score))
    step = 1 if whole else max_score / 10
    counts = Counter(math.floor(score / step + 1e-9) for score in scores)
    last = round(max_score / step)
    return [
        (number(round(bar * step, 2)) + ("" if whole or bar == last else "+"), counts[bar])
        for bar in range(last + 1)
    ]
