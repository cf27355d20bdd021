"""Comparing what a program printed or wrote with what is expected."""

import re
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple, NoReturn

from grader.checks.programs.entry import RunEntry
from grader.checks.programs.leniency import NUMBER, Leniency
from grader.checks.programs.screen import as_shown, has_controls
from grader.exercise import several
from grader.text import printable, shared_length
from grader.values.show import Marked
from grader.values.texts import text_problem

_CONTEXT = 100  # characters on each side of the first difference
_MATCHING_SECONDS = 2
_CONTROL_IN_PATTERN = re.compile(r"\\(?:x1[bB]|x0[78]|033|u001[bB]|r(?!\??\\n)|a)")


class OutputMismatch(NamedTuple):
    """How a program's output differs from what is expected."""

    message: str
    line: int | None = None  # the first that differs, from 0
    expected: Marked | None = None
    actual: Marked | None = None
    clue: str | None = None


class MatchTooSlow(Exception):
    """A regular expression took too long, as it can to find that a text doesn't match."""


def tidied(text: str) -> str:
    """Drop spaces at the ends of lines, and empty lines at the end. End each line in `\\n`."""
    kept = _without_end_spaces(text).rstrip("\n")
    return kept and kept + "\n"


def _without_end_spaces(text: str) -> str:
    return "\n".join(line.rstrip(" \t\r") for line in text.split("\n"))


def in_output(entry: RunEntry, printed: str) -> OutputMismatch | None:
    """Return the first way in which the output is not as the case expects, if there is one."""
    printed, found = tidied(printed if _asks_for_controls(entry) else as_shown(printed)), None
    if entry.prints is not None:
        found = in_lines(tidied(entry.prints), printed, "the output", entry.leniency)
    if entry.prints_in_order is not None:
        found = found or _in_order(several(entry.prints_in_order), printed, entry.leniency)
    if entry.prints_match is not None:
        found = found or _in_pattern(entry.prints_match, printed, entry.leniency)
    return found


def _asks_for_controls(entry: RunEntry) -> bool:
    """Whether a case is about colours or the like, and so about the very characters printed."""
    texts = entry.prints, entry.prints_match, *several(entry.prints_in_order or ())
    is_in_pattern = _CONTROL_IN_PATTERN.search(entry.prints_match or "")
    return bool(is_in_pattern) or any(has_controls(text) for text in texts if text)


def in_lines(expected: str, actual: str, subject: str, leniency: Leniency) -> OutputMismatch | None:
    """Return the first line in which two `tidied` texts differ, if there is one."""
    pairs = zip(leniency.lines(expected), leniency.lines(actual), strict=False)
    for (_, ours), (at, theirs) in pairs:
        where = f"Line {at + 1} of {subject}"
        if theirs is None:
            if ours is None:
                break
            return OutputMismatch(f"{where} is missing.", at, _marked(ours, ours))
        if ours is None:
            return OutputMismatch(
                f"{where} should not be there.", at, actual=_marked(theirs, theirs)
            )
        if leniency.accepts(ours, theirs):
            continue
        if not leniency.is_strict:  # the first character that differs may be one that may
            whole = _marked(ours, ours), _marked(theirs, theirs)
            return OutputMismatch(f"{where} is not right.", at, *whole, leniency.allowance)
        is_hard_to_see = ours.split() == theirs.split() or not (ours + theirs).isascii()
        how = f": {text_problem(ours, theirs)}" if is_hard_to_see else ""
        clue = "Only capital letters differ there." if ours.lower() == theirs.lower() else None
        marked = _marked(ours, theirs), _marked(theirs, ours)
        return OutputMismatch(f"{where} is not right{how}.", at, *marked, clue)
    return None


def _in_order(pieces: tuple[str, ...], printed: str, leniency: Leniency) -> OutputMismatch | None:
    end, previous, inside = 0, None, _places_inside_numbers(printed)
    pieces = tuple(map(_without_end_spaces, pieces))
    for index, piece in enumerate(pieces):
        if found := _end_of(pieces[index:], printed, end, inside):
            end, previous = found, piece
            continue
        line: int | None = printed.count("\n", 0, end - 1) + 1 if end else 0
        met = 0 if leniency.is_strict else leniency.count_in_order(pieces, printed)
        if met == len(pieces):
            return None
        if met > index:
            piece, previous, line = pieces[met], pieces[met - 1], None
        after = "" if previous is None else f" after {previous!r:.100}"
        message = f"The output should hold {piece!r:.100}{after}, but it doesn't."
        return OutputMismatch(message, line, _marked(piece, piece), clue=leniency.allowance)
    return None


def _places_inside_numbers(text: str) -> set[int]:
    """Return the places between two characters of one number."""
    return {at for found in NUMBER.finditer(text) for at in range(found.start() + 1, found.end())}


def _end_of(pieces: tuple[str, ...], printed: str, start: int, inside: set[int]) -> int | None:
    """Find the first of the pieces, but not as a part of a number. Return where it ends.

    `100,200` is one number, unless the pieces ask for 100 and then 200.
    """
    piece, at = pieces[0], start - 1
    while (at := printed.find(piece, at + 1)) >= 0:
        end = at + len(piece)
        is_next_in_list = start > 0 and at == start + 1 and printed[start] == ","
        list_goes_on = len(pieces) > 1 and printed.startswith(f",{pieces[1]}", end)
        starts_inside = at in inside and piece.lstrip("$€£")[:1].isdecimal() and not is_next_in_list
        ends_inside = end in inside and piece[-1].isdecimal() and not list_goes_on
        if not (starts_inside or ends_inside):
            return end
    return None


def _in_pattern(pattern: str, printed: str, leniency: Leniency) -> OutputMismatch | None:
    with _time_limit():
        if re.search(pattern, printed, re.IGNORECASE if "case" in leniency.ignore else 0):
            return None
    message = "The output doesn't match this regular expression."
    return OutputMismatch(message, expected=Marked(printable(pattern, 400)))


@contextmanager
def _time_limit() -> Iterator[None]:
    """Limit the CPU time. That works only on the main thread, not on Windows or in a browser."""

    def give_up(*_: object) -> NoReturn:
        raise MatchTooSlow

    before = None
    with suppress(AttributeError, ValueError, OSError):
        timer = signal.ITIMER_VIRTUAL
        before = signal.signal(signal.SIGVTALRM, give_up)
        signal.setitimer(timer, _MATCHING_SECONDS)
    try:
        yield
    finally:
        if before is not None:
            with suppress(AttributeError, OSError):
                signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            signal.signal(signal.SIGVTALRM, before)


def _marked(line: str, other: str) -> Marked:
    """Mark a line from where it parts from the other. That place is never cut out."""
    if not line:
        return Marked("(an empty line)")
    if line == other:
        return Marked(printable(line, 2 * _CONTEXT))
    at = shared_length(line, other)
    before = line[:at] if at <= _CONTEXT else "…" + line[at - _CONTEXT : at]
    return Marked(printable(before), printable(line[at:], _CONTEXT))
