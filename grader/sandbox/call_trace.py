"""What a child told of one call that it traced. It may have lied, so no verdict rests on it."""

from dataclasses import dataclass, field

from grader.sandbox.protocol import TOLD_LINES, CallEnds, LineStarts, Lingers, Tracing


@dataclass
class CallTrace:
    events: list[LineStarts | CallEnds] = field(default_factory=list)
    lingers: Lingers | None = None  # the latest

    @property
    def is_cut(self) -> bool:
        """Whether the call may have gone on after the last event."""
        return len(self.events) >= TOLD_LINES

    def add(self, message: Tracing) -> None:
        if isinstance(message, Lingers):
            self.lingers = message
        elif not self.is_cut:
            self.events.append(message)
