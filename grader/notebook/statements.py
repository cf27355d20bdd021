"""Where a cell's statements begin and end, though some of them may not be Python.

`tokenize` stumbles over IPython's lines, and takes quadratic time over some others.
"""

import re
from collections.abc import Iterator

from grader.text import COMMENT_OR_TEXT

# A line that only IPython reads. It ends with the line, whatever quotes and brackets it opens.
IPYTHON_LINE = re.compile(
    r"""
    (?P<margin>[ \t]*)
    (?P<target>  # its quotes come in pairs, so the = is not inside a text such as "n=%d"
        (?=[\w(\[*]) (?: [^=\n\#'"] | '[^'\n\\]+' | "[^"\n\\]+" ){1,200} = [ \t]* (?=[%!])
    )?
    (?P<escape>[%!?/,;])
    (?P<rest>(?:\\\n|[^\n])*)
    """,
    re.VERBOSE,
)
_TOKEN = re.compile(COMMENT_OR_TEXT.pattern + r"| \\\n | [][(){}\n]", COMMENT_OR_TEXT.flags)
_DEFINITION = re.compile(r"[ \t]*(?:async +def|def|class)\b")
_DECLARATION = re.compile(
    r"""
    [ \t]*
    (?: global | from\ +__future__\ +import ) \b
    (?: \ *\( (?:\#[^\n]*\n | [^)\#])* \) | (?:[\w, \t] | \\\n)+ )
    """,
    re.VERBOSE,
)


def statements(code: str) -> Iterator[str]:
    """Yield a cell's logical lines, blank ones too. Joined by newlines, they are the code again."""
    start = 0
    while start <= len(code):
        special = IPYTHON_LINE.match(code, start)
        end = special.end() if special else _end_of_python(code, start)
        yield code[start:end]
        start = end + 1


def without_declarations(code: str) -> str:
    """Replace each top-level `global` and `from __future__` statement by `pass`.

    Any cell may start with one, but a file may have them only at its top.
    """
    kept = []
    definition_margin = None  # of the outermost function or class that this line is in
    for statement in statements(code):
        margin = margin_of(statement)
        if is_code(statement) and len(margin) <= len(definition_margin or ""):
            definition_margin = None
        if definition_margin is None and _DEFINITION.match(statement):
            definition_margin = margin
        if definition_margin is None and (found := _DECLARATION.match(statement)):
            statement = as_long_as(statement, f"{margin}pass{statement[found.end() :]}")
        kept.append(statement)
    return "\n".join(kept)


def as_long_as(original: str, replacement: str) -> str:
    """Pad a replacement to the original's number of lines, so that those below keep theirs."""
    return replacement + "\n" * (original.count("\n") - replacement.count("\n"))


def is_code(statement: str) -> bool:
    """Whether a statement is more than a blank line or a comment."""
    return statement.lstrip()[:1] not in ("", "#")


def margin_of(statement: str) -> str:
    """Return a statement's indentation."""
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
