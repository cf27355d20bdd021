"""The result of grading one submission.

A report is data. `redaction` removes hidden detail from it, `failures` chooses which failures to
show, `totals` adds up points, and the other files only draw.
"""

from typing import Literal

from msgspec import Struct

from grader.checks.outcome import Detail, Exhibit, Verdict, is_failure
from grader.report.totals import total as total
from grader.text import fraction, rounding_apart

FORMAT = 1


class CheckResult(Struct, frozen=True):
    """One row of a report: a check, and how the submission did on it."""

    name: str
    kind: str
    hidden: bool
    verdict: Verdict
    score: float
    max_score: float
    message: str = ""
    hint: str | None = None
    detail: Detail | None = None
    why: str | None = None  # how a case's expected value follows from the task
    cause: str | None = None  # the same for failures that are known to have one cause
    explained: bool = False  # by something more specific than its hint
    id: str = ""  # the same while other checks come and go
    pending_points: float = 0  # what a person may give. `max_score` leaves them out
    exhibits: list[Exhibit] = []  # what that person is to look at
    self_marked: bool = False  # that person is the learner, in a self-study copy
    by_model: bool = False  # a language model gave the verdict
    question: str | None = None
    extra_points: float = 0  # what an `extra` check can earn. `max_score` leaves them out

    @property
    def shown_hint(self) -> str | None:
        """Return the author's hint, unless something more specific explains the failure."""
        is_evident = self.detail is not None and self.detail.explains
        return None if self.explained or is_evident else self.hint

    @property
    def failed(self) -> bool:
        return is_failure(self.verdict)

    @property
    def falls_short(self) -> bool:
        """Return whether it failed, and is more than extra credit."""
        return self.failed and not self.extra_points

    @property
    def worth(self) -> float:
        """Return the most that it can earn, whether or not that counts towards the maximum."""
        return self.max_score or self.pending_points or self.extra_points

    @property
    def shown_verdict(self) -> str:
        """Return the verdict, or "partial" for a failure that has earned some of its points."""
        return "partial" if self.verdict == "failed" and self.score else self.verdict

    @property
    def shown_points(self) -> str:
        """Return the points as people read them: "1/2", or "+1/2" for extra credit."""
        if self.extra_points:
            return f"+{fraction(self.score, self.extra_points)}"
        return fraction(self.score, self.max_score)


class Report(Struct, frozen=True, kw_only=True):
    """A submission's score, with a row for each check."""

    format: int = FORMAT
    exercise: str
    title: str = ""
    file: str = ""
    status: Literal["graded"] = "graded"
    score: float
    max_score: float
    passed: bool
    pass_mark: float | None = None
    hidden_remaining: int = 0
    notes: list[str] = []
    diagnosis: str | None = None
    mistake: str | None = None  # the name of the diagnosed mistake
    behaviour: str | None = None  # the same for submissions that fail in the same way
    protections: list[str] = []
    checks: list[CheckResult] = []

    @property
    def shown_score(self) -> str:
        """Return the score as people read it, as in "6.67/10"."""
        return fraction(self.score, self.max_score, self.pass_mark)

    @property
    def shown_pass_mark(self) -> str:
        """Return the pass mark, with the digits that it takes to compare it with `shown_score`."""
        return rounding_apart(self.score, self.max_score, self.pass_mark)(self.pass_mark or 0)

    @property
    def extra_credit(self) -> str:
        """Return a sentence on what the extra checks have earned, if there are any."""
        if not (extra := [check for check in self.checks if check.extra_points]):
            return ""
        earned, offered = total(c.score for c in extra), total(c.extra_points for c in extra)
        return f"Extra credit: {fraction(earned, offered)}, on top of the maximum."

    @property
    def ready_to_self_mark(self) -> list[CheckResult]:
        """Return the items that the learner may mark. None may be while the rest falls short."""
        falls_short = any(check.falls_short and not check.self_marked for check in self.checks)
        if falls_short and not self.passed:
            return []
        return [check for check in self.checks if check.self_marked and check.exhibits]

    def _repr_html_(self) -> str:
        """Return the report as HTML. Jupyter calls this to draw it."""
        from grader.report.html import notebook_html

        return notebook_html(self)
