"""What a checker tells the engine of properties and rubric items."""

from msgspec import Struct

from grader.checks import CheckOptions
from grader.checks.outcome import Exhibit, Outcome


class ListedProperty(Struct, frozen=True):
    """A property or a rubric item, as its file declares it."""

    function: str
    title: str
    options: CheckOptions
    draws: bool  # it has @given
    examples: list[bytes] | None  # smallest first. None where they can't be replayed


class Writing(Struct, frozen=True):
    """What a rubric item with a criterion returned, or why it didn't."""

    text: str = ""
    exhibits: list[Exhibit] = []
    lost: str | None = None  # why there is nothing that a model could judge
    maybe_machine_fault: bool = False  # the machine may have kept a figure from being drawn
    failure: Outcome | None = None


class MutationTrial(Struct, frozen=True):
    """How a property went on a reference that was made to change its arguments."""

    passed: bool
    objected: bool  # it failed by asserting that an argument is unchanged, which it means to
    could_change: set[str]  # the functions that were given something changeable
    did_change: set[str]  # those in which the reference changed it of its own accord
