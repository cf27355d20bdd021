"""What every kind of check has in common."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

from msgspec import Struct

from grader.course import Exercise
from grader.course.exercise import several
from grader.intake.submission import Submission
from grader.report.model import Detail, Kind, Verdict
from grader.sandbox.launchers.native import Launcher
from grader.sandbox.program import Program
from grader.sandbox.session import Session

F = TypeVar("F")


@dataclass(frozen=True)
class Options:
    points: float = 1
    hint: str | None = None
    criterion: str | None = None


def check(
    *, points: float = 1, hint: str | None = None, criterion: str | None = None
) -> Callable[[F], F]:
    """Set the points and the hint of a property, a rubric item or a test.

    With a `criterion`, a rubric item returns written work, for a calibrated model or a person.
    """
    if not isinstance(points, int | float) or not 0 <= points <= 1e9:
        raise ValueError(f"points must be a number from 0 up, not {points!r}")

    def mark(function: F) -> F:
        function.grade_options = Options(points, hint, criterion)  # type: ignore[attr-defined]
        return function

    return mark


class Outcome(Struct, frozen=True, omit_defaults=True):
    """What came of one check on one submission, before the rules that look across checks."""

    verdict: Verdict
    message: str = ""
    detail: Detail | None = None
    called: list[str] = []
    stuck_in: str | None = None  # the function that timed out
    mark: str = ""  # the same for submissions that fail this check in the same way
    returned: str | None = None  # a hash of the value that a case got
    notes: list[str] = []


class RubricJudge(Protocol):
    """A model that may judge written work."""

    @property
    def key(self) -> str:
        """Changes whenever a ruling could."""

    def trusted_with(self, criterion: str) -> bool: ...

    def rule(self, criterion: str, text: str) -> tuple[bool | None, str]:
        """Whether the text meets the criterion (None: the reply was unreadable), and why."""


@dataclass
class CheckContext:
    """One submission under test, with what its checks need."""

    exercise: Exercise
    launcher: Launcher
    submission: Submission
    reference: "CheckContext | None" = None
    judge: RubricJudge | None = None
    verifying: bool = False  # a broken test is then a failure to report, and not an error
    shrink: bool = False
    abandoned: set[str] = field(default_factory=set)  # functions not to be waited for again
    shared: dict[Any, Any] = field(default_factory=dict)  # between this submission's checks
    cleanup: ExitStack = field(default_factory=ExitStack)

    def __post_init__(self) -> None:
        exercise, settings = self.exercise, self.exercise.settings
        self.program = Program(
            module=exercise.name,
            files={**self.submission.files, exercise.stub.name: self.submission.source},
            provided=exercise.provided,
            data=exercise.data,
            functions=exercise.functions,
            classes=several(settings.classes),
            forbid=several(settings.forbid),
            seconds=settings.limits.seconds,
            check_seconds=settings.limits.check_seconds or 5 * settings.limits.seconds,
            memory_mb=settings.limits.memory_mb,
        )

    def session(self) -> Session:
        """A fresh process, started at the first request."""
        folders = self.exercise.folder, self.exercise.hidden_folder
        handles = bool(self.program.classes)
        session = Session(self.launcher, self.program, own_folders=folders, handles=handles)
        session.abandoned = self.abandoned
        return session


@dataclass(frozen=True)
class Check:
    name: str
    kind: Kind
    hidden: bool
    key: str  # changes with whatever in the check can change its outcome
    run: Callable[[CheckContext], Outcome]
    options: Options = Options()
    function: str | None = None  # for a case: what it calls, and a hash of what it expects
    expected: str | None = None
