"""What a lone learner is shown, so that they can mark their own written work."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from grader.checks import Check
from grader.checks.outcome import Exhibit
from grader.checks.self_marks import mark_key
from grader.engine.scoring import ScoreOptions
from grader.report import Report

if TYPE_CHECKING:
    from grader.engine.grader import Grader


@dataclass(frozen=True)
class ItemToMark:
    """A rubric item, with the learner's answer and the model answer."""

    key: str  # under which its mark is kept
    check: Check
    own: list[Exhibit]
    model: list[Exhibit]  # empty if the course has none
    meets: bool | None  # the mark that it has now


def items_to_mark(grader: "Grader", report: Report) -> list[ItemToMark]:
    """Return the items that the learner may mark now, or mark again."""
    checks = {check.id: check for check in grader.checks}
    return [
        ItemToMark(
            key=mark_key(checks[row.id], row.exhibits),
            check=checks[row.id],
            own=row.exhibits,
            model=_model_answer(grader, checks[row.id]),
            meets=None if row.verdict == "pending" else row.verdict == "passed",
        )
        for row in report.ready_to_self_mark
    ]


def _model_answer(grader: "Grader", check: Check) -> list[Exhibit]:
    if grader.reference is None:
        return []
    options = ScoreOptions(checks=[check], blame_exercise=False)
    [(_, outcome)] = grader.score(grader.reference, options).results
    return [] if outcome.reason == "nothing_to_mark" else outcome.exhibits
