"""What report.html counts. Each figure keeps its students, so that it can lead to them."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count

from grader.classroom.cells import number
from grader.classroom.marking.final import FinalGrade, GradebookRow
from grader.classroom.records import ListedCheck
from grader.report import total
from grader.report.totals import in_order

STATUSES = {
    "final": "graded",
    "unmarked": "to mark",
    "lateness_unknown": "lateness unknown",
    "not_graded": "not graded",
    "excused": "excused",
}


@dataclass
class Subset:
    """Some of the students, by their keys. The page's filters know it by its tag."""

    tag: str
    label: str
    students: list[str] = field(default_factory=list)


@dataclass
class CheckTally:
    """How the class did on one check."""

    check: ListedCheck
    failed: Subset
    passed: int = 0
    left_to_a_person: int = 0
    unmarked: int = 0


@dataclass(frozen=True)
class QuestionTally:
    """How the class did on one question, and on each of its checks."""

    name: str
    checks: list[CheckTally]
    scores: list[float]  # of the students whose items in it are all marked

    @property
    def out_of(self) -> float:
        return total(each.check.points for each in self.checks if not each.check.extra)

    @property
    def mean(self) -> float:
        return round(statistics.fmean(self.scores), 2)


class ClassStatistics:
    """The class, counted by status, by lateness, by score, by check and by question."""

    def __init__(
        self, rows: Sequence[GradebookRow], checks: list[ListedCheck], max_score: float
    ) -> None:
        self.statuses = _by_status(rows)
        self.lateness = _by_lateness(rows)
        self.checks = _by_check(rows, checks)
        self.questions = _by_question(rows, self.checks)
        self.unmarked_items = sum(tally.unmarked for tally in self.checks)
        self.scores = _scores(rows)
        # Points that are still to be marked are not points that were lost.
        marked = [_out_of_so_far(row.final) for row in rows if row.student.key in self.scores]
        self.mean_out_of = round(statistics.fmean(marked or [max_score]), 2)
        self.is_provisional = len(self.scores) > sum(row.final.score is not None for row in rows)
        self.bars = _distribution(self.scores, max_score)

        self.tag_by_label = {each.label: each.tag for each in (*self.statuses, *self.lateness)}
        self.tags: dict[str, list[str]] = {row.student.key: [] for row in rows}
        failed = [tally.failed for tally in self.checks]
        for subset in (*self.statuses, *self.lateness, *self.bars, *failed):
            for student in subset.students:
                self.tags[student].append(subset.tag)

    @property
    def mean(self) -> float:
        return round(statistics.fmean(self.scores.values()), 1)

    @property
    def median(self) -> float:
        return round(statistics.median(self.scores.values()), 2)


def _by_status(rows: Sequence[GradebookRow]) -> list[Subset]:
    subsets = {state: Subset(state, label) for state, label in STATUSES.items()}
    for row in rows:
        subsets[row.final.state].students.append(row.student.key)
    stale = [row.student.key for row in rows if row.final.stale]
    return [*subsets.values(), Subset("stale", "to confirm", stale)]


def _by_lateness(rows: Sequence[GradebookRow]) -> list[Subset]:
    subsets = {True: Subset("late", "late"), False: Subset("on_time", "on time")}
    for row in rows:
        if row.final.lateness.late is not None:
            subsets[row.final.lateness.late].students.append(row.student.key)
    return list(subsets.values())


def _by_check(rows: Sequence[GradebookRow], checks: list[ListedCheck]) -> list[CheckTally]:
    tallies = [CheckTally(check, Subset(f"c{at}", check.name)) for at, check in enumerate(checks)]
    for row in rows:
        if row.report is None:
            continue
        for tally, check in zip(tallies, row.report.checks, strict=True):
            tally.passed += check.verdict == "passed"
            tally.left_to_a_person += check.verdict == "pending"
            if check.failed:
                tally.failed.students.append(row.student.key)
        if row.final.state == "unmarked":
            for item in row.final.unmarked:
                tallies[item.index].unmarked += 1
    return tallies


def _by_question(rows: Sequence[GradebookRow], tallies: list[CheckTally]) -> list[QuestionTally]:
    finals = [row.final for row in rows if not row.final.excused]
    return [
        QuestionTally(
            name=name,
            checks=[tally for tally in tallies if tally.check.question == name],
            scores=[score for each in finals if (score := each.questions.get(name)) is not None],
        )
        for name in in_order(tally.check.question for tally in tallies)
    ]


def _scores(rows: Sequence[GradebookRow]) -> dict[str, float]:
    """Return each student's final score or, until there is one, their points so far."""
    scores = {}
    for row in rows:
        score = row.final.so_far if row.final.score is None else row.final.score
        if score is not None and not row.final.excused:
            scores[row.student.key] = score
    return scores


def _out_of_so_far(final: FinalGrade) -> float:
    """Return the most that a student could have so far, without the items that nobody marked."""
    left = [item for item in final.unmarked if item.automatic is None and not item.extra]
    return final.out_of - sum(item.worth for item in left)


def _distribution(scores: dict[str, float], max_score: float) -> list[Subset]:
    """Return the histogram's bars: one for each whole score if there are few, or else ranges."""
    top = max([max_score, *scores.values()])
    are_whole = all(score % 1 == 0 for score in (*scores.values(), top))
    is_exact = are_whole and top <= 30
    steps = (factor * 10.0**power for power in count(-2) for factor in (1, 2, 5))
    step = 1 if is_exact else next(step for step in steps if top / step <= 20)

    def bar_of(score: float) -> int:
        return math.floor(score / step + 1e-9)

    bars = []
    for bar in range(bar_of(top) + 1):
        lowest = round(bar * step, 2)
        more = "" if is_exact or lowest == top else "+"
        bars.append(Subset(f"b{bar}", number(lowest) + more))
    for student, score in scores.items():
        bars[bar_of(score)].students.append(student)
    return bars
