"""From a traced call to lines that a student can read, with long loops folded."""

from dataclasses import dataclass, field
from itertools import takewhile

from grader.checks.context import CheckContext, code_at, place
from grader.checks.outcome import TraceLine
from grader.sandbox.calls import CallTrace
from grader.sandbox.protocol import CallEnds, LineStarts
from grader.text import count, printable

_FIRST_TURNS, _MOST_TURNS = 2, 4
_MOST_NESTING = 20
_FIRST_LINES, _LAST_LINES = 60, 30


@dataclass
class _Step:
    """An event, and what came of it."""

    event: LineStarts | CallEnds
    changes: dict[str, str] = field(default_factory=dict)
    remark: str = ""  # in place of the event's line

    @property
    def starts_a_turn(self) -> bool:
        event = self.event
        if self.remark or not isinstance(event, LineStarts):
            return False
        return event.loops[-1:] == [event.place[1]]


def trace_lines(context: CheckContext, trace: CallTrace) -> list[TraceLine]:
    """Return a traced call as lines to show. The middle of a long one is left out."""
    lines = _Folder(context).fold(_steps(trace), _MOST_NESTING)
    if (left_out := len(lines) - _FIRST_LINES - _LAST_LINES) > 1:
        lines[_FIRST_LINES:-_LAST_LINES] = [TraceLine(remark=f"… {left_out} more lines")]
    if trace.is_cut:
        lines.append(TraceLine(remark="… the rest of the call is not shown"))
    return lines


def _steps(trace: CallTrace) -> list[_Step]:
    """Pair each event with the changes that its line made.

    Those come with the next event. A call's first event brings its arguments.
    """
    steps: list[_Step] = []
    latest: dict[int, _Step] = {}  # by depth
    for event in trace.events:
        before, changes = latest.pop(event.depth, None), dict(event.changes)
        if before is None and event.depth > 1:
            steps.append(_Step(event, changes, remark=f"into {event.place[2]}"))
        elif before and before is steps[-1]:
            before.changes = changes
        elif before and changes:  # only after the calls that its line made
            steps.append(_Step(before.event, changes, remark=f"back in {event.place[2]}"))
        steps.append(_Step(event))
        if isinstance(event, LineStarts):
            latest[event.depth] = steps[-1]
    return steps


class _Folder:
    def __init__(self, context: CheckContext) -> None:
        self._context = context

    def fold(self, steps: list[_Step], nesting: int) -> list[TraceLine]:
        lines, start = [], 0
        while start < len(steps):
            if nesting and steps[start].starts_a_turn:
                turns = _turns(steps[start:])
                lines += self._loop(turns, nesting - 1)
                start += sum(map(len, turns))
            else:
                lines += self._line(steps[start])
                start += 1
        return lines

    def _loop(self, turns: list[list[_Step]], nesting: int) -> list[TraceLine]:
        def turn_lines(turn: list[_Step]) -> list[TraceLine]:
            return [*self._line(turn[0]), *self.fold(turn[1:], nesting)]

        if len(turns) > 1 and len(turns[-1]) == 1:  # only the test that ends the loop
            turns = turns[:-1]
        if len(turns) <= _MOST_TURNS:
            return [line for turn in turns for line in turn_lines(turn)]
        first = [line for turn in turns[:_FIRST_TURNS] for line in turn_lines(turn)]
        return [*first, _summary(turns[_FIRST_TURNS:-1]), *turn_lines(turns[-1])]

    def _line(self, step: _Step) -> list[TraceLine]:
        event, context = step.event, self._context
        (file, line, function), depth = event.place, _indent(event.depth)
        name, changes = printable(function, 60), _texts(step.changes)
        if step.remark or file not in context.student_code.sources:
            return [TraceLine(depth=depth, remark=printable(step.remark, 80), changes=changes)]
        if isinstance(event, CallEnds):
            remark = f"{name} returns {printable(event.value, 100)}"
            return [] if event.ending == "left" else [TraceLine(depth=depth, remark=remark)]
        return [TraceLine(place(context, file, line), code_at(context, file, line), depth, changes)]


def _turns(steps: list[_Step]) -> list[list[_Step]]:
    """Split the loop that the first step starts into its turns."""
    first = steps[0].event

    def is_inside(step: _Step) -> bool:
        event = step.event
        if event.depth != first.depth:
            return event.depth > first.depth
        return isinstance(event, LineStarts) and first.place[1] in event.loops

    turns: list[list[_Step]] = []
    for step in takewhile(is_inside, steps):
        is_header = step.event.depth == first.depth and step.event.place == first.place
        if is_header and step.starts_a_turn:
            turns.append([])
        turns[-1].append(step)
    return turns


def _summary(turns: list[list[_Step]]) -> TraceLine:
    """Return one line that stands for these turns, with the values that they left behind."""
    depth, changes = turns[0][0].event.depth, dict[str, str]()
    for step in (step for turn in turns for step in turn if step.event.depth == depth):
        changes |= step.changes
    remark = f"… {count(len(turns), 'more turn')}"
    return TraceLine(depth=_indent(depth), remark=remark, changes=_texts(changes))


def _indent(depth: int) -> int:
    return max(0, min(depth - 1, 6))


def _texts(changes: dict[str, str]) -> list[str]:
    return [printable(f"{name} = {value}", 120) for name, value in list(changes.items())[:8]]
