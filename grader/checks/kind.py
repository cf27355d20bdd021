"""What a kind of check is. To add one, subclass CheckKind and list it in `registry`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, TypeVar

from grader.checks import Check
from grader.checks.context import CheckContext, RubricJudge
from grader.checks.outcome import Outcome
from grader.exercise import Exercise
from grader.sandbox.launchers import Launcher

T = TypeVar("T")


class Checker(Protocol):
    """The engine's way to an author's code, which it never runs itself."""

    def ask(self, task: str, result: type[T], *args: Any) -> T:
        """In a fresh checker, call that method of what `CheckKind.load` gave.

        The method gets a CheckContext and then `args`. What it returns must fit in JSON.
        """


@dataclass(frozen=True)
class CheckTools:
    """What the engine hands a kind, to run one check on one submission."""

    context: CheckContext
    checker: Checker
    judge: RubricJudge | None
    launcher: Launcher  # for a kind that runs another program than the submission


class CheckKind(ABC):
    name: str  # as in a report's JSON
    heading: str  # above the visible checks of this kind

    # Its inputs are fixed, so how it fails tells one mistake from another.
    diagnoses = False
    # It is one worked example, with its answer written out. `verify` counts its catches apart.
    is_case = False
    # It states a general rule, which a function that returns a constant may satisfy.
    is_general = False
    # The author's files use the student's module as they load, so they are loaded for each student.
    loads_submission = False
    # It grades the student's code, so it needs that code to load, and shows a mistake in it.
    judges_code = True
    # What a checker for this kind should find imported already.
    libraries: tuple[str, ...] = ()

    @abstractmethod
    def files(self, exercise: Exercise, hidden: bool) -> list[Path]:
        """Those that exist. Where there are none, the kind is not asked for more."""

    @abstractmethod
    def collect(self, exercise: Exercise, hidden: bool, checker: Checker) -> Iterable[Check]:
        """The checks, in order. This `checker` meets no student, and its answers are cached."""

    @abstractmethod
    def run(self, check: Check, tools: CheckTools) -> Outcome: ...

    def unmet_need(self, check: Check, outcome_of: Callable[[Check], Outcome]) -> Outcome | None:
        """The outcome that stands for a run, where another check has to pass first."""
        return None

    def shrink(self, check: Check, failure: Outcome, tools: CheckTools) -> Outcome:
        """The same verdict, told by a smaller example."""
        return failure

    def can_shrink(self, check: Check, failure: Outcome) -> bool:
        return False

    def load(self, context: CheckContext, hidden: bool) -> object:
        """Runs in a checker: load the author's files. Each task gets its own copy of the result."""
        raise NotImplementedError
