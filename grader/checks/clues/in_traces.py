"""Clues from the way that a traced call took through the student's code."""

from typing import NamedTuple

from grader.checks.context import CheckContext, place
from grader.sandbox.calls import CallTrace
from grader.sandbox.protocol import WATCHED_LINES, CallEnds, Place


class Spot(NamedTuple):
    """A line of the student's code to point at, with a clue and the values there."""

    at: Place
    clue: str | None = None
    values: tuple[str, ...] = ()


def where_it_stuck(trace: CallTrace) -> Spot | None:
    """Return the line on which a call ran out of time."""
    if lingers := trace.lingers:
        # Otherwise the clock cut it short, and the values would differ from run to run.
        is_complete = lingers.lines >= WATCHED_LINES
        values = tuple(lingers.values) if is_complete else ()
        doing = "This loop was still turning" if lingers.is_loop else "It was still at work here"
        after = f" after {WATCHED_LINES:,} lines had run" if is_complete else ""
        return Spot(lingers.place, f"{doing}{after}.", values)
    if trace.events and not trace.is_cut:
        return Spot(trace.events[-1].place, "It was on this line when it was stopped.")
    return None


def how_it_returned(context: CheckContext, trace: CallTrace, wants_value: bool) -> Spot | None:
    """Return the line that explains a wrong result, if the way that the call ended shows one."""
    ends = [event for event in trace.events if isinstance(event, CallEnds)]
    for end in ends:
        file = end.place[0]
        if end.single_turn_loop:
            loop = place(context, file, end.single_turn_loop)
            clue = f"This `return` ends the loop at {loop} on its first turn, whatever the input."
            return Spot(end.place, clue)
    if wants_value and ends and ends[-1].depth == 1 and ends[-1].value == "None":
        return _source_of_none(ends[-1])
    return None


def _source_of_none(end: CallEnds) -> Spot | None:
    function = end.place[2]
    if end.ending == "ran out":
        return Spot(end.place, f"After this line, `{function}` ended without meeting a `return`.")
    if end.ending == "returned":
        return Spot(end.place, "This `return` was reached, but what it gave was None.")
    return None
