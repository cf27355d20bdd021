"""One YAML syntax on every install: that of libyaml, which nearly every PyYAML is built with.

PyYAML's own parser is the stand-in where libyaml is missing. It differs in small ways, chiefly over
tabs and `?`, and `PythonLoader` removes those differences.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import yaml
from yaml.scanner import ScannerError

_TAB_AS_SPACE = {"\t": " "}
_BREAKS = "\r\n\x85\u2028\u2029"


class PythonLoader(yaml.SafeLoader):
    """PyYAML's own parser, adjusted to accept and refuse what libyaml does.

    Its scanner decides by `peek`, but takes text by `prefix`. So a character can be disguised as
    another to change a decision, and still be kept as it is.
    """

    _disguises: dict[str, str] = {}  # noqa: RUF012

    @contextmanager
    def _seeing(self, disguises: dict[str, str]) -> Iterator[None]:
        before, self._disguises = self._disguises, disguises
        yield
        self._disguises = before

    def peek(self, index: int = 0) -> str:
        character: str = self.buffer[self.pointer + index]
        return self._disguises.get(character, character)

    def scan_to_next_token(self) -> None:
        """Skip a tab like a space, except where it could be indentation."""
        super().scan_to_next_token()
        while True:
            if self.peek() == "\t" and (self.flow_level or not self.allow_simple_key):
                self.forward()
            elif self.peek() == "\ufeff" and self.column == 0:  # as where two files were joined
                self.forward()
                self.column = 1
            else:
                return
            super().scan_to_next_token()

    def scan_plain(self) -> Any:
        """Read `?` as text, even inside brackets. There a colon needs a space after it."""
        with self._seeing({"?": "a"}):
            token = super().scan_plain()
        if self.flow_level and (":?" in token.value or re.match(r":[][{},]", self.prefix(2))):
            raise self._error("found unexpected ':'")
        return token

    def scan_plain_spaces(self, indent: int, start_mark: yaml.Mark) -> Any:
        """Allow tabs in unquoted text, but not as the indentation of its next line."""
        length, column = 0, indent
        while (character := self.peek(length)) in " \t" + _BREAKS:
            if character == "\t" and column < indent:
                self.forward(length)
                raise self._error("found a tab character that violates indentation")
            column = 0 if character in _BREAKS else column + 1
            length += 1
        with self._seeing(_TAB_AS_SPACE):
            return super().scan_plain_spaces(indent, start_mark)

    def scan_flow_scalar(self, style: str) -> Any:
        problem = "found invalid Unicode character escape code"
        try:
            token = super().scan_flow_scalar(style)
        except (ValueError, OverflowError):
            raise self._error(problem) from None
        if re.search("[\ud800-\udfff]", token.value):
            raise self._error(problem)
        return token

    def scan_tag(self) -> Any:
        """End a tag at a bracket or a comma, unless it is written as `!<...>`."""
        ends = {"[": '"', "]": '"', ",": " " if self.flow_level else '"'}  # `"` is an error
        with self._seeing(_TAB_AS_SPACE | ({} if self.peek(1) == "<" else ends)):
            return super().scan_tag()

    def scan_directive(self) -> Any:
        with self._seeing(_TAB_AS_SPACE):
            token: Any = super().scan_directive()
        if token.name != "TAG" and token.value not in [(1, 1), (1, 2)]:
            raise ScannerError(problem="found unknown directive", problem_mark=token.start_mark)
        return token

    def scan_block_scalar_indicators(self, start_mark: yaml.Mark) -> Any:
        with self._seeing(_TAB_AS_SPACE | {"#": " "}):
            return super().scan_block_scalar_indicators(start_mark)

    def scan_block_scalar_ignored_line(self, start_mark: yaml.Mark) -> None:
        with self._seeing(_TAB_AS_SPACE):
            super().scan_block_scalar_ignored_line(start_mark)

    def scan_block_scalar_indentation(self) -> Any:
        found = super().scan_block_scalar_indentation()
        if self.peek() == "\t":
            raise self._error("found a tab character where an indentation space is expected")
        return found

    def compose_scalar_node(self, anchor: Any) -> yaml.ScalarNode:
        """Read a lone `!` as the empty text."""
        event = self.peek_event()  # type: ignore[no-untyped-call]
        if event.tag == "!" and not (event.value or event.style):
            event.implicit = False, False
        return super().compose_scalar_node(anchor)

    def _error(self, problem: str) -> ScannerError:
        return ScannerError(problem=problem, problem_mark=self.get_mark())
