"""A check, as data, and the kinds of check: a folder for each.

kind        what a kind of check has to provide
registry    the list of kinds, which are imported on demand
context     what a check is given: the exercise, the submission and a way to call it
outcome     what a check gives back
evidence    making an outcome from what a session saw; `clues/` adds the likely slip
probes      further inputs, which tell known mistakes apart; `variations` draws them
self_marks  the marks that a lone learner gives to their own written work
authors/    what an author's code meets in a checker, whatever its kind

Authors import `check` from here, so this module stays light.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

if TYPE_CHECKING:
    from grader.exercise import CaseEntry, SubjectEntry

F = TypeVar("F")


@dataclass(frozen=True)
class CheckOptions:
    """What an author may set on a check of any kind."""

    points: float = 1
    hint: str | None = None
    criterion: str | None = None
    question: str | None = None  # checks that share one get a subtotal
    all_or_nothing: bool = False  # it earns its points only if its question's other checks pass
    extra: bool = False  # its points count towards the score, and not the maximum


def entry_options(entry: "CaseEntry | SubjectEntry") -> CheckOptions:
    """Return the options that any item of cases.yaml may set."""
    return CheckOptions(
        points=entry.points, hint=entry.hint, question=entry.question or None, extra=entry.extra
    )


def check(
    *unnamed: NoReturn,
    points: float = 1,
    hint: str | None = None,
    criterion: str | None = None,
    question: str | int | None = None,
    extra: bool = False,
) -> Callable[[F], F]:
    """Set the points, the hint and the question of a property, a rubric item or a test.

    With a `criterion`, a rubric item returns written work, for a calibrated model or a person.
    The points of an `extra` check count towards the score, and not the maximum.
    """
    if unnamed:
        raise TypeError("@check needs brackets and names, as in @check(points=2)")
    if not isinstance(points, int | float) or isinstance(points, bool) or not 0 <= points <= 1e9:
        raise ValueError(f"points must be a number from 0 up, not {points!r}")
    if not isinstance(extra, bool):
        raise ValueError(f"extra must be True or False, not {extra!r}")
    if not isinstance(question, str | int | None) or isinstance(question, bool):  # 1.10 is 1.1
        raise ValueError(f'question must be a name such as "Q1", in quotes, not {question!r}')
    if extra and not points:
        raise ValueError("an extra check with 0 points earns nothing. Give it points")
    if criterion is not None and not str(criterion).strip():
        raise ValueError("criterion is empty. Say what the work is to be marked by")
    options = CheckOptions(
        points=points,
        hint=hint and str(hint),
        criterion=criterion and str(criterion),
        question=None if question is None else str(question).strip() or None,
        extra=extra,
    )

    def decorate(function: F) -> F:
        if "grade_options" in vars(function):  # the author's course refuses that
            function.grade_options_replaced = True  # type: ignore[attr-defined]
        function.grade_options = options  # type: ignore[attr-defined]
        return function

    return decorate


def options_of(function: object) -> CheckOptions:
    """Return what `check` has set on a function, or the defaults."""
    return getattr(function, "grade_options", CheckOptions())


@dataclass(frozen=True, kw_only=True)
class Check:
    """One row of a report, before it has run."""

    id: str  # the same while other checks come and go. The engine puts `visible/KIND/` before it
    name: str
    kind: str
    hidden: bool
    options: CheckOptions
    spec: Any  # what its kind needs to run it
    content: str  # changes with whatever in `spec` can change an outcome
    runs_authors_code: bool = True  # it needs a checker, and its key covers the author's files
    function: str | None = None  # for a case: what it calls, and a hash of what it expects
    expected: str | None = None
    subject: str | None = None  # with no one `function`: the function or class that it is about
    why: str | None = None  # for a case: how the expected value follows from the task
    flaw: str | None = None  # why even a right answer would fail it

    @property
    def is_written_work(self) -> bool:
        """Return whether a person or a model judges it. It then needs no code that loads."""
        return bool(self.options.criterion)
