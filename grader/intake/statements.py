"""Where a cell's statements begin and end, though some of them may not be Python.

`tokenize` stumbles over IPython's lines, and takes quadratic time over some others.
"""

import re
from collections.abc import Iterator

from grader.intake.imports import _COMMENT_OR_TEXT

# A line that only IPython reads. It ends with the line, whatever quotes and brackets it opens.
IPYTHON_LINE = re.compile(
    r"""
    (?P<margin>[ \t]*)
    (?P<target>[\w(\[*][^=\n\#%!]{0,200}=[ \t]*(?=[%!]))?
    (?P<escape>[%!?/,;])
    (?P<rest>(?:\\\n|[^\n])*)
    """,
    re.VERBOSE,
)
_TOKEN = re.compile(_COMMENT_OR_TEXT.pattern + r"| \\\n | [][(){}\n]", _COMMENT_OR_TEXT.flags)


def statements(code: str) -> Iterator[str]:
    """Its logical lines, blank ones too. Joined by newlines, they are the code again."""
    start = 0
    while start <= len(code):
        special = IPYTHON_LINE.match(code, start)
        end = special.end() if special else _end_of_python(code, start)
        yield code[start:end]
        start = end + 1


def is_code(statement: str) -> bool:
    return statement.lstrip()[:1] not in ("", "#")


def margin_of(statement: str) -> str:
    return statement.removesuffix(statement.lstrip(" \t"))


def _end_of_python(code: str, start: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(code, start):
        if token[0] in ("(", "[", "{"):
            depth += 1
        elif token[0] in (")", "]", "}"):
            depth -= 1
        elif token[0] == "\n" and depth <= 0:
            return token.start()
    return len(code)
