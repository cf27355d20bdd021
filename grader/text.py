"""Wording messages, and making other people's text safe to show."""

import ast
import re
import shlex
import sys
from difflib import get_close_matches
from pprint import pformat
from textwrap import indent

_SUSPECT = re.compile(r"[^\n -~]")


def printable(text: str, limit: int | None = None) -> str:
    """Escape what a terminal would obey or an eye would miss, and cut at the limit."""
    if limit is not None and len(text) > limit:
        text = text[:limit] + "…"
    text = text.replace("\r\n", "\n").expandtabs(4)
    return _SUSPECT.sub(lambda m: m[0] if m[0].isprintable() else ascii(m[0])[1:-1], text)


def first_few(names: list[str], most: int) -> str:
    """Such as "ada, bob and 3 more"."""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def shell_word(path: object) -> str:
    """A path as it is typed in this system's shell. Windows's cmd knows no single quotes."""
    if sys.platform != "win32":
        return shlex.quote(str(path))
    return str(path) if re.fullmatch(r"[\w.:/\\-]+", str(path)) else f'"{path}"'


def how_to_start(course: object) -> str:
    """The last line of a command that has written a course. Windows PowerShell has no `&&`."""
    then = ", then" if sys.platform == "win32" else " &&"
    return printable(f"Next: cd {shell_word(course)}{then} grade watch")


def count(number: float, noun: str) -> str:
    return f"{number:g} {noun}{'' if number == 1 else 's'}"


def wrap_call(call: str, width: int) -> str:
    """A long call on several lines, in such a way that it can still be pasted."""
    if len(call) <= width:
        return call
    name, _, inside = call.partition("(")
    try:
        args = ast.literal_eval(f"[{inside[:-1]}]")
    except (ValueError, SyntaxError, TypeError, RecursionError):
        return call
    lines = ",\n".join(
        pformat(arg, width=width - 3, sort_dicts=False, compact=True) for arg in args
    )
    return f"{name}(\n{indent(lines, '  ')})"


def suggest(name: str, known: list[str]) -> str:
    """Advice for a name that is not among the known ones."""
    if close := get_close_matches(name, known, n=1):
        return f"Did you mean `{close[0]}`?"
    return f"Use one of: {', '.join(known)}." if known else "Remove it."
