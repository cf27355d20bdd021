"""A file's text, and one edit of it."""

import ast
import re
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

FUNCTIONS = ast.FunctionDef, ast.AsyncFunctionDef


@dataclass(frozen=True)
class SourceEdit:
    """A replacement of the bytes from `start` to `end` with `text`."""

    kind: str
    start: int
    end: int
    text: str
    summary: str | None = None  # names an edit that is too long to quote


class SourceText:
    """A file's source as UTF-8 bytes, since that is what a node's columns count."""

    def __init__(self, source: str) -> None:
        self.content = source.encode()
        self._lines = [0, *accumulate(map(len, self.content.splitlines(keepends=True)))]

    def span(self, node: Any) -> tuple[int, int]:
        """Return the offsets at which the node starts and ends."""
        start, end = self._lines[node.lineno - 1], self._lines[node.end_lineno - 1]
        return start + node.col_offset, end + node.end_col_offset

    def of(self, node: ast.AST) -> str:
        """Return the node's source."""
        start, end = self.span(node)
        return self.content[start:end].decode()

    def before(self, node: ast.stmt) -> str:
        """Return what stands to the left of the statement on its first line."""
        return self.content[self._lines[node.lineno - 1] : self.span(node)[0]].decode()

    def end_of_line(self, node: ast.AST) -> int:
        """Return the offset at which the node's last line ends, past any comment."""
        found = self.content.find(b"\n", self.span(node)[1])
        return len(self.content) if found < 0 else found

    def operator(self, left: ast.AST, right: ast.AST) -> tuple[int, int, str]:
        """Return the start, the end and the text of the operator between two operands."""
        start, end = self.span(left)[1], self.span(right)[0]
        gap = re.sub(rb"#.*|[()\\]", lambda noise: b" " * len(noise[0]), self.content[start:end])
        first = end - len(gap.lstrip())
        return first, first + len(gap.strip()), " ".join(gap.decode().split())

    def apply(self, edit: SourceEdit, start: int = 0, end: int | None = None) -> str:
        """Return the source from `start` to `end`, with the edit made."""
        before, after = self.content[start : edit.start], self.content[edit.end : end]
        return before.decode() + edit.text + after.decode()
