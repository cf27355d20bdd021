"""report.html: how the class did, and which students went wrong in the same way."""

import math
import statistics
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from grader.authoring.add_case import command_for
from grader.classroom.gradebook import GradebookRow, number
from grader.classroom.messages import Graded, Setup
from grader.course import Exercise
from grader.report.html import class_page
from grader.report.model import Example
from grader.storage import digest

_FINE = ("passed", "pending")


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


def overview(
    exercise: Exercise,
    setup: Setup,
    rows: Sequence[GradebookRow],
    result: Callable[[str], Graded | None],
) -> Iterator[bytes]:
    verdicts: list[Counter[str]] = [Counter() for _ in setup.checks]
    groups: dict[str, Group] = {}
    uncaught: dict[tuple[str, Example | None], Group] = {}
    labels, details = {}, {}
    for index, row in enumerate(rows):
        if not (graded := result(row.submission)) or row.score is None:
            continue
        details[index] = digest(graded.detail)[:16]
        for tally, verdict in zip(verdicts, graded.verdicts, strict=True):
            tally[verdict] += 1
        if not graded.behaviour:
            continue
        failing = [c for c, v in zip(setup.checks, graded.verdicts, strict=True) if v not in _FINE]
        about = graded.mistake, graded.diagnosis, [name for name, _, _ in failing]
        labels[index] = groups.setdefault(graded.mistake or graded.behaviour, Group(*about))
        labels[index].members.append(index)
        kinds = {kind for _, kind, _ in failing}
        if "property" in kinds and not kinds & {"case", "test"}:
            key = graded.behaviour, graded.example
            uncaught.setdefault(key, Group(*about)).members.append(index)

    def results() -> Iterator[tuple[str, str]]:
        for key, index in {key: index for index, key in details.items()}.items():
            if graded := result(rows[index].submission):
                yield key, graded.detail

    scores = [row.score for row in rows if row.score is not None]
    return class_page(
        title=exercise.title,
        rows=rows,
        number=number,
        graded=len(scores),
        max_score=setup.max_score,
        mean=round(statistics.fmean(scores), 1) if scores else None,
        median=statistics.median(scores) if scores else None,
        bars=_distribution(scores, setup.max_score),
        checks=zip(setup.checks, verdicts, strict=True),
        groups=sorted(groups.values(), key=lambda group: -len(group.members)),
        uncaught=[
            (group, example and command_for(exercise, example))
            for (_, example), group in sorted(uncaught.items(), key=lambda x: -len(x[1].members))
        ],
        labels=labels,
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
