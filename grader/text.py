"""Reading other people's text, making it safe to show, and wording messages."""

import ast
import re
import shlex
import sys
from collections.abc import Callable
from difflib import get_close_matches
from pathlib import Path
from pprint import pformat
from textwrap import indent

# A comment or a string in Python source. No closing quote is required, so a match never fails
# halfway and the time stays linear.
COMMENT_OR_TEXT = re.compile(
    r"""
      \#[^\n]*
    | (?P<triple>'{3}|"{3}) (?:\\.|(?!(?P=triple)).)* (?P=triple)?
    | (?P<single>['"]) (?:\\.|(?!(?P=single))[^\n])* (?P=single)?
    """,
    re.VERBOSE | re.DOTALL,
)
_NOT_PLAIN_ASCII = re.compile(r"[^\n -~]")
_EXACT_DECIMALS = 3  # as in 0.125 points, which somebody typed
_MOST_DECIMALS = 9


def decode_utf8(content: bytes, errors: str = "strict") -> str:
    """Decode UTF-8, and drop the byte order mark that Windows programs may put in front."""
    return content.decode("utf-8-sig", errors)


def is_binary(content: bytes) -> bool:
    """Return whether a file is of no use when it is shown as text."""
    return b"\0" in content or content.startswith(b"%PDF-")


def read_utf8(path: Path, errors: str = "strict") -> str:
    """Read a file as `decode_utf8` would decode it, but with a line feed for every line ending."""
    return path.read_text("utf-8-sig", errors)


def printable(text: str, limit: int | None = None) -> str:
    """Escape what a terminal would obey or an eye would miss, and cut at the limit."""
    if limit is not None and len(text) > limit:
        text = text[:limit] + "…"
    text = text.replace("\r\n", "\n").expandtabs(4)
    return _NOT_PLAIN_ASCII.sub(lambda m: m[0] if m[0].isprintable() else ascii(m[0])[1:-1], text)


def shared_length(first: str, second: str) -> int:
    """Return the length of the start that two texts have in common."""
    pairs = enumerate(zip(first, second, strict=False))
    return next((at for at, (one, other) in pairs if one != other), min(len(first), len(second)))


def first_few(names: list[str], most: int) -> str:
    """List the first names and count the rest, as in "ada, bob and 3 more"."""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def shell_word(path: object) -> str:
    """Quote a path for this system's shell. Windows's cmd knows no single quotes."""
    if sys.platform != "win32":
        return shlex.quote(str(path))
    return str(path) if re.fullmatch(r"[\w.:/\\-]+", str(path)) else f'"{path}"'


def how_to_start(course: object) -> str:
    """Say what to type next in a course that was just written. Windows PowerShell has no `&&`."""
    then = ", then" if sys.platform == "win32" else " &&"
    return printable(f"Next: cd {shell_word(course)}{then} grade watch")


def count(number: float, noun: str) -> str:
    """Write a number with its noun, as in "1 check" or "2 checks"."""
    return f"{points_text(number)} {noun}{'' if number == 1 else 's'}"


def points_text(value: float, decimals: int = 2) -> str:
    """Round points to be read. A small number keeps two digits, so that it is not taken for 0."""
    if value == round(value, _EXACT_DECIMALS):
        decimals = _EXACT_DECIMALS
    while abs(value) * 10**decimals < 10 and decimals < _MOST_DECIMALS:
        decimals += 1
    return f"{value:.{decimals}f}".rstrip("0").rstrip(".")


def fraction(score: float, out_of: float, pass_mark: float | None = None) -> str:
    """Write a score as in "2.5/4", with enough digits to show that it misses a mark."""
    write = rounding_apart(score, out_of, pass_mark)
    return f"{write(score)}/{write(out_of)}"


def rounding_apart(*values: float | None) -> Callable[[float], str]:
    """Return a way to write points in which no two of these look equal, unless they are."""
    distinct = {round(value, 6) for value in values if value is not None}
    decimals = 2
    while len({points_text(value, decimals) for value in distinct}) < len(distinct):
        decimals += 1
    return lambda value: points_text(value, decimals)


def wrap_call(call: str, width: int) -> str:
    """Break a long call over several lines, so that it can still be pasted."""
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
    """Return advice on a name that is not among the known ones."""
    if close := get_close_matches(name, known, n=1):
        return f"Did you mean `{close[0]}`?"
    return f"Use one of: {', '.join(known)}." if known else "Remove it."
