"""The final grade: a pure function of a report, a person's marks and the late policy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from msgspec.structs import replace

from grader.classroom.cells import number
from grader.classroom.marking.lateness import NO_TIME_NOTE, Lateness, LatePolicy, assess_lateness
from grader.classroom.marking.marks import Mark
from grader.classroom.marking.names import BONUS, TOTAL
from grader.classroom.records import ListedCheck, Student
from grader.report import CheckResult, Report, total
from grader.report.totals import sections
from grader.storage import digest

State = Literal["final", "unmarked", "lateness_unknown", "not_graded", "excused"]


@dataclass(frozen=True, slots=True)
class MarkedItem:
    """A check that a person has marked or commented on, or that is left to one."""

    id: str
    name: str
    index: int  # in the report's checks
    worth: float
    points: float | None  # the person's
    comment: str
    stale: str  # as in `Mark`
    automatic: float | None  # the check's own score, or None if it is left to a person
    by_model: bool = False  # a model gave the automatic score
    extra: bool = False  # the maximum leaves out its worth

    @property
    def is_waiting(self) -> bool:
        """Whether a person has yet to give its points, or to confirm them."""
        return self.automatic is None if self.points is None else bool(self.stale)


@dataclass(frozen=True, slots=True)
class FinalGrade:
    """A student's grade after marks and penalties. It has a score only in the state "final"."""

    state: State = "not_graded"
    score: float | None = None
    out_of: float = 0  # including the items that are left to a person
    raw: float | None = None  # before the penalty, once everything is marked
    so_far: float | None = None  # the raw score, without the unmarked items
    penalty: float | None = None
    lateness: Lateness = field(default_factory=Lateness)
    items: list[MarkedItem] = field(default_factory=list)
    total: Mark | None = None
    bonus: Mark | None = None  # `raw` and `so_far` include its points
    # Each question's points with the marks, or None while one of its items waits for a person.
    questions: dict[str, float | None] = field(default_factory=dict)

    @property
    def bonus_points(self) -> float | None:
        """The points that a bonus adds, unless it has yet to be confirmed."""
        return self.bonus.points if self.bonus and not self.bonus.stale else None

    @property
    def is_untimed(self) -> bool:
        """Whether work that counts has no penalty because nothing says when it was handed in."""
        return self.lateness.note == NO_TIME_NOTE and self.state not in ("not_graded", "excused")

    @property
    def excused(self) -> bool:
        """Whether the exercise doesn't count for this student."""
        return self.state == "excused"

    @property
    def unmarked(self) -> list[MarkedItem]:
        """The items that the score waits for."""
        if self.state != "unmarked":
            return []
        return [item for item in self.items if item.is_waiting]

    @property
    def stale(self) -> list[str]:
        """The items whose marks are to be confirmed, each with what has changed since."""
        changes = [(item.name, item.stale) for item in self.items]
        changes.append((TOTAL, self.total.stale if self.total else ""))
        changes.append(("bonus", self.bonus.stale if self.bonus else ""))
        return [f"{name} ({change})" for name, change in changes if change]

    @property
    def marked_by_model(self) -> list[str]:
        """The names of the items whose points are a model's, with no person's in their place."""
        if self.total and self.total.points is not None:
            return []
        return [item.name for item in self.items if item.by_model and item.points is None]

    @property
    def comments(self) -> list[str]:
        """The comments for the student: the one on the whole work, and then each item's."""
        overall = [self.total.comment] if self.total and self.total.comment else []
        if self.bonus and self.bonus.comment:
            overall.append(f"Bonus: {self.bonus.comment}")
        return overall + [f"{item.name}: {item.comment}" for item in self.items if item.comment]

    @property
    def arithmetic(self) -> str:
        """The sum that gives the score, in words, or "" if there is no score."""
        if self.score is None:
            return ""
        result = f"{number(self.score)} of {number(self.out_of)}"
        if not self.penalty:
            return result
        return f"{number(self.raw)} - {number(self.penalty)} for lateness = {result}"


def final_grade(
    student: Student,
    report: Report | None,
    marks: Mapping[str, Mark],
    policy: LatePolicy,
    out_of: float,
    listed: Sequence[ListedCheck] = (),
) -> FinalGrade:
    """Work out one student's final grade.

    `marks` are this student's, by item. Work that has no report counts by its `total` mark. Its
    marks on the exercise's `listed` checks give no score, but are still shown.
    """
    checks = report.checks if report else [_not_run(check) for check in listed]
    items = [
        _item(index, check, marks.get(check.id, Mark()))
        for index, check in enumerate(checks)
        if check.id in marks or check.verdict == "pending" or check.by_model
    ]
    overall = marks.get(TOTAL)
    so_far, raw = _sums(report, items)
    if overall and overall.points is not None:
        so_far, raw = (so_far or 0, None) if overall.stale else (overall.points, overall.points)
    bonus = marks.get(BONUS)
    if bonus and bonus.points is not None and so_far is not None:
        so_far = so_far if bonus.stale else total([so_far, bonus.points])
        raw = None if bonus.stale or raw is None else so_far
    lateness, cost = assess_lateness(policy, student, out_of)
    penalty = None if cost is None else total([round(cost, 6)])
    if raw is not None and penalty is not None:
        penalty = min(penalty, raw)

    state: State = "final"
    score = None
    if student.excused or student.key in policy.excused:
        state, penalty = "excused", None
    elif raw is None:
        state = "not_graded" if so_far is None else "unmarked"
    elif penalty is None:
        state = "lateness_unknown"
    else:
        score = total([raw, -penalty])
    return FinalGrade(
        state=state,
        score=score,
        out_of=total([out_of]),  # 13, whether or not it has been stored as 13.0
        raw=raw,
        so_far=so_far,
        penalty=penalty,
        lateness=lateness,
        items=items,
        total=overall,
        bonus=bonus,
        questions=_subtotals(with_marks(checks, items)) if report else {},
    )


def with_marks(checks: Sequence[CheckResult], items: list[MarkedItem]) -> list[CheckResult]:
    """Return a report's rows as a person has marked them. A row that waits for one is pending."""
    marked = list(checks)
    for item in items:
        check = replace(checks[item.index], max_score=0 if item.extra else item.worth)
        if item.is_waiting:
            check = replace(check, verdict="pending", score=0)
        elif item.points is not None:
            is_full = item.points >= round(item.worth, 6)
            check = replace(check, verdict="passed" if is_full else "failed", score=item.points)
        marked[item.index] = check
    return marked


def _subtotals(checks: list[CheckResult]) -> dict[str, float | None]:
    subtotals = {}
    for section in sections(checks):
        if section.question:
            waits = any(check.verdict == "pending" for check in section.checks.values())
            subtotals[section.question] = None if waits else section.score
    return subtotals


def _not_run(check: ListedCheck) -> CheckResult:
    return CheckResult(
        check.name, check.kind, check.hidden, "skipped", 0, check.points, id=check.id
    )


def _item(index: int, check: CheckResult, mark: Mark) -> MarkedItem:
    return MarkedItem(
        id=check.id,
        name=check.name,
        index=index,
        worth=total([check.worth]),
        points=mark.points,
        comment=mark.comment,
        stale=mark.stale,
        automatic=None if check.verdict == "pending" else total([check.score]),
        by_model=check.by_model,
        extra=bool(check.extra_points),
    )


def _sums(report: Report | None, items: list[MarkedItem]) -> tuple[float | None, float | None]:
    """Return the score so far, and the raw score, which is None while an item is unmarked."""
    if report is None:
        return None, None
    marked = [item for item in items if not item.stale]
    changes = [item.points - (item.automatic or 0) for item in marked if item.points is not None]
    so_far = total([report.score, *changes])
    return so_far, None if any(item.is_waiting for item in items) else so_far


@dataclass(frozen=True, slots=True)
class GradebookRow:
    """A student, and what came of their submission."""

    student: Student
    page: str  # the stem of this student's files in results/ and feedback/
    status: str
    score: float | None  # from the checks alone
    max_score: float
    note: str = ""
    file: str = ""
    submission: str = ""  # the key of the stored result, if anything could be graded
    work: str = ""  # a hash of what was handed in, or "" if nothing was
    report: Report | None = None  # without messages, details or exhibits
    final: FinalGrade = field(default_factory=FinalGrade)
    attachments: dict[str, str] = field(default_factory=dict)  # each one's hash, by its path

    @property
    def marked_work(self) -> str:
        """A hash of all that a marker may look at: the work, and the files that no check reads."""
        return self.work and digest(self.work, sorted(self.attachments.values()))

    @property
    def notes(self) -> str:
        """The notes on the result, on the student's files and on stale marks, as one text."""
        notes = [self.note, *self.student.notes]
        if stale := self.final.stale:
            notes.append(f"Marks to confirm: {', '.join(stale)}.")
        return " ".join(notes).strip()
