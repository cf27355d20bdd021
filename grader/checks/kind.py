"""What a kind of check is. To add one, subclass CheckKind and list it in `registry`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from grader.checks import Check
from grader.checks.context import CheckContext, RubricJudge
from grader.checks.outcome import Outcome
from grader.exercise import Case, Exercise, SubjectEntry
from grader.sandbox.launchers import Launcher

if TYPE_CHECKING:
    from grader.checks.adding import CaseRequest, NewCase
    from grader.checks.probes import Probes

T = TypeVar("T")


class Checker(Protocol):
    """The engine's way to an author's code, which it never runs itself."""

    def ask(self, task: str, result: type[T], *args: Any) -> T:
        """Call the method named `task` of what `CheckKind.load` gave, in a fresh checker.

        The method gets a CheckContext and then `args`. What it returns must fit in JSON.
        """


@dataclass(frozen=True)
class CheckTools:
    """What the engine hands a kind, to run one check on one submission."""

    context: CheckContext
    checker: Checker
    judge: RubricJudge | None
    launcher: Launcher  # for a kind that runs other code than the submission


class CheckKind(ABC):
    """A sort of check. It needs `name`, `heading`, `files`, `collect` and `run`, and no more."""

    name: str  # as in the registry, and in a report's JSON
    heading: str  # above the visible checks of this kind

    # How it fails can tell one known mistake from another, so diagnosis compares these first.
    has_fixed_inputs = False
    # It is one worked example, with its answer written out. `verify` counts its catches apart.
    is_case = False
    # Its failure shows one call or run, so the failure with the shortest is explained first.
    shows_one_call = False
    # It states a general rule, which a function that returns a constant may satisfy.
    is_general = False
    # The message of a check that passed is worth showing too.
    explains_passes = False
    # The author's files use the student's module as they load, so they are loaded for each student.
    loads_submission = False
    # It grades the student's code, so it needs that code to load, and shows a mistake in it.
    judges_code = True
    # The modules that a checker for this kind should find imported already.
    libraries: tuple[str, ...] = ()
    # What an item of cases.yaml is read as, if it has the key that the registry gives this kind.
    entry_type: type[SubjectEntry] | None = None

    @abstractmethod
    def files(self, exercise: Exercise, hidden: bool) -> list[Path]:
        """Return the existing files that hold its checks. With none, it is not asked for any."""

    @abstractmethod
    def collect(self, exercise: Exercise, hidden: bool, checker: Checker) -> Iterable[Check]:
        """Return the visible or the hidden checks, in order.

        This `checker` meets no student, and its answers are cached.
        """

    @abstractmethod
    def run(self, check: Check, tools: CheckTools) -> Outcome:
        """Run one check on the submission, which `tools.context.session()` reaches.

        `evidence` makes the outcome. In a rehearsal `tools.context.children` may be None.
        """

    # Loading an exercise

    def setting_problems(self, exercise: Exercise) -> Iterable[str]:
        """Say what is wrong with this kind's keys in exercise.yaml, and the remedy."""
        return ()

    def prepare(self, exercise: Exercise, problems: list[str]) -> Exercise:
        """Return the exercise with what else this kind reads of it, and add to `problems`.

        It is called only if nothing has been found wrong with the exercise so far.
        """
        return exercise

    # Running an author's code

    def load(self, context: CheckContext, hidden: bool) -> object:
        """Load the author's files, in a checker. Each task gets its own copy of the result."""
        raise NotImplementedError

    def unmet_need(self, check: Check, outcome_of: Callable[[Check], Outcome]) -> Outcome | None:
        """Return the outcome that stands for a run, if another check has to pass first and doesn't.

        Only a kind that doesn't judge code is asked.
        """
        return None

    # Explaining a failure

    def can_shrink(self, check: Check, failure: Outcome) -> bool:
        """Return whether `shrink` may find a smaller example of this failure."""
        return False

    def shrink(self, check: Check, failure: Outcome, tools: CheckTools) -> Outcome:
        """Return the same verdict, told by a smaller example."""
        return failure

    def example_calls(self, exercise: Exercise) -> Iterable[Case]:
        """Return the plain calls that its checks make, from which probes can be varied."""
        return ()

    def probes(self, exercise: Exercise, subject: str) -> "Probes | None":
        """Return the probes of a subject that is this kind's own, and not a function."""
        return None

    # Helping an author

    def new_case(self, exercise: Exercise, request: "CaseRequest") -> "NewCase":
        """Return the case that `grade add-case` asks for, if this kind is written in cases.yaml."""
        raise NotImplementedError
