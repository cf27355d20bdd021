"""What `grade add-case` needs from a kind of check.

A kind subclasses NewCase in an `adding.py` of its own, and returns one from `CheckKind.new_case`.
The steps that call these hooks are in authoring/add_case.py.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any

from grader.checks import Check
from grader.checks.context import CheckContext
from grader.exercise import Exercise


@dataclass(frozen=True, kw_only=True)
class CaseRequest:
    """What the author typed after `grade add-case`."""

    options: Mapping[str, Any]  # the kind's own, such as `input` and `expect`, still as text
    name: str
    why: str
    hidden: bool
    from_reference: bool  # expect whatever the reference gives


class Disagreement(Exception):
    """The reference doesn't give what the case expects, or gives nothing that a case can expect."""


class NewCase(ABC):
    """A case that is not yet in cases.yaml. Making one raises a UsageError for bad options."""

    # Words for the messages.
    default_name: str  # "NAME 1"
    input_words = "this input"  # "There is a case with ... already"
    expected_words: str  # "Correct ..., or the reference."
    taken_words: str  # "Check ... against the task."
    without_reference: str  # what to do in place of --from-reference

    def __init__(self, exercise: Exercise, request: CaseRequest) -> None:
        self.exercise, self.hidden = exercise, request.hidden
        self.name = request.name or self.free_name()
        self.why = request.why
        if request.from_reference:
            self.why = f"{self.why} The expected value was taken from the reference.".strip()

    def free_name(self) -> str:
        """Return an unused name. It says nothing of the input, since students see every name."""
        taken = {case.entry.name for case in self.exercise.subject_cases}
        return numbered_name(self.default_name, 1, taken)

    @abstractmethod
    def twin(self) -> str | None:
        """Return the file and line of a case that has the same input, if there is one."""

    @abstractmethod
    def expect_what_it_gives(self, reference: CheckContext) -> None:
        """Run the input on the reference, and expect the result. Raises a Disagreement if none."""

    @abstractmethod
    def check(self) -> Check:
        """Return the check that the case will be."""

    @abstractmethod
    def text(self) -> str:
        """Return the case as an item of cases.yaml."""

    def comparison(self, reference: CheckContext) -> str | None:
        """Return lines on how the reference differs, to show in place of its failure's detail."""
        return None


def numbered_name(word: str, start: int, taken: Collection[str]) -> str:
    """Return the first name such as `Case 3`, counting from `start`, that is not taken."""
    return next(name for number in count(start) if (name := f"{word} {number}") not in taken)
