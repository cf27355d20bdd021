"""What a terminal makes of the control characters in a program's output."""

import re

# A colour or a move of the cursor, a window's title or a link, and the other escapes.
_ESCAPE = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\n]*(?:\a|\x1b\\)|[ -/]*[0-~])"
_CONTROL = re.compile(rf"({_ESCAPE}|[\a\b\r])")
_WIDEST = 200  # a gap in an erased line, so that the work stays linear in the output's length


def has_controls(text: str) -> bool:
    """Whether a terminal would obey something in a text, other than its line endings and tabs."""
    return bool(_CONTROL.search(text.replace("\r\n", "\n")))


def as_shown(text: str) -> str:
    """Return each line as it is left standing: without colours, and without what was overwritten.

    Lines are never removed, so what came before a cleared screen still counts.
    """
    return "\n".join(map(_line_as_shown, text.split("\n"))) if _CONTROL.search(text) else text


def _line_as_shown(line: str) -> str:
    cells, cursor = list[str](), 0
    for part in _CONTROL.split(line):
        if part in ("\r", "\x1b[G", "\x1b[1G"):
            cursor = 0
        elif part == "\b":
            cursor = max(cursor - 1, 0)
        elif part in ("\x1b[K", "\x1b[0K"):
            del cells[cursor:]
        elif part == "\x1b[2K":
            cells.clear()
        elif part and not _CONTROL.match(part):
            cursor = min(cursor, len(cells) + _WIDEST)
            cells += " " * (cursor - len(cells))
            cells[cursor : cursor + len(part)] = part
            cursor += len(part)
    return "".join(cells)
