"""The result of grading one submission."""

import math
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

FORMAT = 1

Kind = Literal["case", "property", "test", "rubric"]
Verdict = Literal["passed", "failed", "error", "timeout", "memory", "crashed", "skipped", "pending"]


class Marked(Struct, frozen=True):
    """A value as text, split around its first difference from another."""

    before: str
    marked: str = ""
    after: str = ""

    def __str__(self) -> str:
        return self.before + self.marked + self.after


class Step(Struct, frozen=True):
    """A call that can be pasted, and what it gave."""

    call: str
    returned: str | None = None


class Frame(Struct, frozen=True):
    """One of the student's own lines."""

    place: str
    code: str


class Example(Struct, frozen=True):
    """A failing call in a form that can become a case: `args` and `kwargs` are Python literals."""

    function: str
    args: str
    kwargs: str = "{}"


class Detail(Struct, frozen=True, omit_defaults=True):
    setup: str | None = None  # what the check replaced first
    steps: list[Step] = []
    expected: Marked | None = None
    actual: Marked | None = None
    assertion: str | None = None
    printed: str = ""
    traceback: list[Frame] = []
    example: Example | None = None


class CheckResult(Struct, frozen=True):
    name: str
    kind: Kind
    hidden: bool
    verdict: Verdict
    score: float
    max_score: float
    message: str = ""
    hint: str | None = None
    detail: Detail | None = None


class Report(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    exercise: str
    title: str = ""
    file: str = ""
    status: str = "graded"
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


def total(points: Iterable[float]) -> float:
    """A sum without floating-point dust, and whole where it can be: ten times 0.1 is 1."""
    value = round(math.fsum(points), 9)
    return int(value) if value.is_integer() else value
