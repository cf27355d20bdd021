"""A run of a program as it would look in a terminal."""

from grader.sandbox.dialogue import Dialogue
from grader.text import count, printable
from grader.values.show import Marked

_BEFORE, _AFTER = 12, 3  # lines that are kept around the marked one
_FIRST, _LAST = 10, 8  # and where none is marked
_WIDTH = 300
_MISSING = "(nothing more was printed)"


def transcript(
    dialogue: Dialogue, differs_at: int | None = None, was_cut_off: bool = False
) -> Marked:
    """`differs_at` counts the lines of standard output, from 0.

    How far a run got that `was_cut_off` depends on the machine, so only its start is kept.
    """
    lines, places = _screen(dialogue)
    if differs_at is None:
        kept = [*lines[:_FIRST], "…"] if was_cut_off and len(lines) > _FIRST else lines
        return Marked(_text(_folded(kept, _FIRST, _LAST)))
    at = places.get(differs_at, len(lines))
    marked = lines[at] if at < len(lines) else _MISSING
    after = lines[at + 1 :]
    if len(after) > _AFTER:
        after = [*after[:_AFTER], "…"]
    return Marked(
        before=_text(_folded(lines[:at], 1, _BEFORE)) + "\n",
        marked=_text([marked if marked.strip() else "(an empty line)"]),
        after=_text(["", *after]),
    )


def _screen(dialogue: Dialogue) -> tuple[list[str], dict[int, int]]:
    """The lines, and for each line of standard output the last of them that holds a part of it."""
    lines, places, printed = [f"$ {dialogue.command.line}", ""], {}, 0
    for source, text in dialogue:
        if source == "traceback":
            text = "\n" * bool(lines[-1]) + text.rstrip().rpartition("\n")[2] + "\n"
        elif source == "end of input":
            text = "^D\n"
        elif source == "typed":
            text = text.removesuffix("\n") + "\n"
        *whole, rest = text.split("\n")
        for part in whole:
            lines[-1] += part.removesuffix("\r")
            if source == "output":
                places[printed] = len(lines) - 1
                printed += 1
            lines.append("")
        lines[-1] += rest
        if source == "output" and rest:
            places[printed] = len(lines) - 1
    return lines if lines[-1] else lines[:-1], places


def _folded(lines: list[str], first: int, last: int) -> list[str]:
    left_out = len(lines) - first - last
    if left_out < 2:
        return lines
    return [*lines[:first], f"… {count(left_out, 'more line')}", *lines[-last:]]


def _text(lines: list[str]) -> str:
    return "\n".join(printable(line.rstrip(), _WIDTH) for line in lines)
