"""Comparing what a program printed or wrote with what is expected."""

import re
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import zip_longest
from os.path import commonprefix
from typing import NamedTuple, NoReturn

from grader.checks.programs.entry import RunEntry
from grader.exercise import several
from grader.text import printable
from grader.values.show import Marked
from grader.values.texts import text_problem

_CONTEXT = 100  # characters on each side of the first difference
_MATCHING_SECONDS = 2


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
    printed, found = tidied(printed), None
    if entry.prints is not None:
        found = in_lines(tidied(entry.prints), printed, "the output")
    if entry.prints_in_order is not None:
        found = found or _in_order(several(entry.prints_in_order), printed)
    if entry.prints_match is not None:
        found = found or _in_pattern(entry.prints_match, printed)
    return found


def in_lines(expected: str, actual: str, subject: str) -> OutputMismatch | None:
    """Return the first line in which two `tidied` texts differ, if there is one."""
    pairs = zip_longest(expected.split("\n")[:-1], actual.split("\n")[:-1])
    for at, (ours, theirs) in enumerate(pairs):
        if ours == theirs:
            continue
        where = f"Line {at + 1} of {subject}"
        if theirs is None:
            return OutputMismatch(f"{where} is missing.", at, _marked(ours, ours))
        if ours is None:
            return OutputMismatch(
                f"{where} should not be there.", at, actual=_marked(theirs, theirs)
            )
        is_hard_to_see = ours.split() == theirs.split() or not (ours + theirs).isascii()
        how = f": {text_problem(ours, theirs)}" if is_hard_to_see else ""
        clue = "Only capital letters differ there." if ours.lower() == theirs.lower() else None
        marked = _marked(ours, theirs), _marked(theirs, ours)
        return OutputMismatch(f"{where} is not right{how}.", at, *marked, clue)
    return None


def _in_order(pieces: tuple[str, ...], printed: str) -> OutputMismatch | None:
    end, previous = 0, None
    for piece in map(_without_end_spaces, pieces):
        if found := _whole_numbers(piece).search(printed, end):
            end, previous = found.end(), piece
            continue
        after = "" if previous is None else f" after {previous!r:.100}"
        line = printed.count("\n", 0, end - 1) + 1 if end else 0
        message = f"The output should hold {piece!r:.100}{after}, but it doesn't."
        return OutputMismatch(message, line, _marked(piece, piece))
    return None


def _whole_numbers(piece: str) -> re.Pattern[str]:
    """Return a pattern for a piece of text that never matches only a part of a number.

    `5` is not found in `50`, `5.5`, `0.5` or `-5`. It is in `1-5`, where `-` is no sign.
    """
    start = r"(?<!\d)(?<!\d\.)(?<!(?<!\S)-)(?<![:=($]-)" if piece[0].isdecimal() else ""
    end = r"(?!\.?\d)" if piece[-1].isdecimal() else ""
    return re.compile(start + re.escape(piece) + end)


def _in_pattern(pattern: str, printed: str) -> OutputMismatch | None:
    with _time_limit():
        if re.search(pattern, printed):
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
    at = len(commonprefix([line, other]))
    before = line[:at] if at <= _CONTEXT else "…" + line[at - _CONTEXT : at]
    return Marked(printable(before), printable(line[at:], _CONTEXT))
