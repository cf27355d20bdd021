"""What a session records of each operation, so that a failure can show it."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from grader.sandbox.protocol import (
    TOLD_LINES,
    CallEnds,
    LineStarts,
    Lingers,
    Operate,
    Result,
    Talk,
    Tracing,
)
from grader.values.wire import Flat

if TYPE_CHECKING:
    from grader.sandbox.mirror.history import Moment
    from grader.values.show import Marked


@dataclass
class CallTrace:
    """What a child told of a call that it traced. It may have lied, so no verdict rests on it."""

    events: list[LineStarts | CallEnds] = field(default_factory=list)
    lingers: Lingers | None = None  # the latest

    @property
    def is_cut(self) -> bool:
        """Whether the call may have gone on after the last event."""
        return len(self.events) >= TOLD_LINES

    def add(self, message: Tracing) -> None:
        """Take down a message, unless enough lines have been told."""
        if isinstance(message, Lingers):
            self.lingers = message
        elif not self.is_cut:
            self.events.append(message)


class Transcript(Protocol):
    """Takes down what a child says during an operation, and shows that in place of a call."""

    @property
    def heading(self) -> str:
        """What a person would type to do the operation again."""

    @property
    def output(self) -> str:
        """The part that stands for a result."""

    def add(self, message: Talk) -> None:
        """Take down a message. A Fault from here ends the operation."""

    def draw(self, differs_at: int | None, was_cut_off: bool) -> "Marked":
        """Return all of it for a report, with a line of the `output` marked if one is given."""


@dataclass(slots=True)
class Call:
    """One operation on the student's code, with its arguments as they were before it."""

    label: str
    request: Operate
    is_chore: bool  # see `Operation`
    transcript: Transcript | None = None
    result: Result | None = None
    trace: CallTrace | None = None  # if the student's code is traced
    before: "Moment | None" = None  # what the mirrored objects held
    after: "Moment | None" = None

    def given(self) -> Flat:
        """Return the arguments and the keywords, as one flat pair that needs no mirror."""
        flat = ["tuple", self.request.args, self.request.kwargs]
        return self.before.unfold(flat) if self.before else flat

    def changed_argument(self) -> bool:
        """Whether the call has left an argument unequal to what it was."""
        assert self.result
        if not (self.before and self.after):
            return self.result.changed_argument
        given = ["tuple", self.request.args, self.request.kwargs]
        return self.before.has_changed_in(self.after, given)

    def returned(self) -> Flat:
        """Return the result as it was then, in a flat form that needs no mirror."""
        assert self.result
        return self.after.unfold(self.result.value) if self.after else self.result.value
