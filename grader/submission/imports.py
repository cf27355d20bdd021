"""Which modules a student's code may import.

Hostile code can crash `ast.parse`, and keep `tokenize` busy for minutes, so neither is used.
"""

import re

from grader.notebook.statements import COMMENT_OR_TEXT

_IMPORTS_BY_NAME = {"importlib", "runpy", "__import__", "exec"}


def imported_names(source: bytes) -> set[str]:
    """The names on its lines of imports. If it can import by name, the words in its texts too."""
    whole = b"\n".join(source.splitlines()).decode(errors="replace")
    code = COMMENT_OR_TEXT.sub(" ", whole).replace("\\\n", " ")
    lines = map(_words, code.split("\n"))
    names = {name for line in lines if "import" in line for name in line}
    if not _IMPORTS_BY_NAME.isdisjoint(_words(code)):
        texts = [found[0] for found in COMMENT_OR_TEXT.finditer(whole) if found[0][0] != "#"]
        names |= _words(" ".join(texts))
    return names


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))
