"""Adding up points, in all and by question, and which rows every renderer folds away."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from grader.text import count, fraction

if TYPE_CHECKING:  # a Report adds up its points with this module
    from grader.report import CheckResult

_LONG = 30  # with more rows than this, what passed is folded even where there is no question


def total(points: Iterable[float]) -> float:
    """Add up points without floating-point dust: ten times 0.1 is the whole number 1.

    Nor does the parts' rounding to nine decimals add up: three thirds are 1 too.
    """
    parts = list(points)
    value = math.fsum(parts)
    is_dust = abs(value - round(value, 6)) <= len(parts) * 5e-10
    value = round(value, 6 if is_dust else 9)
    return int(value) if value.is_integer() else value


@dataclass(frozen=True)
class Section:
    """The checks of one question, or some that belong to none."""

    question: str | None
    checks: dict[int, CheckResult]  # by their places in the report

    @property
    def score(self) -> float:
        return total(check.score for check in self.checks.values())

    @property
    def max_score(self) -> float:
        return total(check.max_score for check in self.checks.values())

    @property
    def points(self) -> str:
        """Return the subtotal as people read it."""
        extra = total(check.extra_points for check in self.checks.values())
        if extra and not self.max_score:
            return f"+{fraction(self.score, extra)}"
        return fraction(self.score, self.max_score)

    @property
    def verdict(self) -> str:
        """Return "failed", "pending" or "passed". Extra credit counts only if there is no more."""
        checks = self.checks.values()
        required = [check for check in checks if not check.extra_points] or checks
        if any(check.failed for check in required):
            return "failed"
        return "pending" if any(check.verdict == "pending" for check in required) else "passed"

    @property
    def tally(self) -> str:
        """Return how many of the checks passed, as in "3 of 5 checks passed"."""
        passed = sum(check.verdict == "passed" for check in self.checks.values())
        checks = count(len(self.checks), "check")
        return f"{checks} passed" if passed == len(self.checks) else f"{passed} of {checks} passed"

    @property
    def has_subtotal(self) -> bool:
        """Return whether it gets a row of its own. A question's only check stands for it."""
        return self.question is not None and len(self.checks) > 1

    @property
    def folds(self) -> bool:
        """Return whether its passed checks are counted, and not listed."""
        return self.has_subtotal or len(self.checks) > _LONG

    def folded(self, but: Collection[int] = ()) -> dict[int, CheckResult]:
        """Return the checks that need no row. Those at the places in `but` keep theirs."""
        return {
            place: check
            for place, check in self.checks.items()
            if self.folds and check.verdict == "passed" and not check.by_model and place not in but
        }

    def listed(self, also: Collection[int] = ()) -> dict[int, CheckResult]:
        """Return the checks that are not folded."""
        folded = self.folded(but=also)
        return {place: check for place, check in self.checks.items() if place not in folded}


def sections(checks: Sequence[CheckResult]) -> list[Section]:
    """Return a section for each question, and then one of the other checks, if there are any."""
    questions = in_order(check.question for check in checks)
    found: dict[str | None, dict[int, CheckResult]] = {name: {} for name in (*questions, None)}
    for place, check in enumerate(checks):
        found[check.question][place] = check
    return [Section(question, own) for question, own in found.items() if own]


def in_order(questions: Iterable[str | None]) -> list[str]:
    """Return each question once: the numbered ones by number, and then the others as they came.

    The checks' own order won't do, since it goes by their kinds and puts hidden ones last.
    """

    def key(question: str) -> tuple[bool, list[str]]:
        parts = re.split(r"(\d+)", question.casefold())
        if len(parts) == 1:
            return True, []
        return False, [part.zfill(20) if part.isdecimal() else part for part in parts]

    return sorted(dict.fromkeys(filter(None, questions)), key=key)
