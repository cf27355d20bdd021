"""One run of a program: how it is started, and what passed through its terminal."""

import shlex
from collections.abc import Iterator, Mapping
from itertools import takewhile
from types import MappingProxyType
from typing import NamedTuple

from grader.sandbox import protocol
from grader.sandbox.faults import Fault
from grader.values.wire import Garbled

_SOURCES = "prompt", "typed", "output", "errors", "traceback"
_MOST_QUESTIONS = 100  # after the input has ended. A `for` loop may ask a few times, and carry on


class Command(NamedTuple):
    """All that a child is told of a run."""

    filename: str
    args: tuple[str, ...] = ()
    stdin: bytes = b""
    files: Mapping[str, bytes] = MappingProxyType({})
    folder: str = ""  # where it runs, from the scratch folder
    environment: Mapping[str, str | None] = MappingProxyType({})  # changes; None removes one
    is_isolated: bool = False  # it finds the folder as the first such run did
    module: str = ""  # if the file is named by `-m`

    @property
    def line(self) -> str:
        """As it is typed into a shell."""
        start = ["-m", self.module] if self.module else [self.filename]
        return shlex.join(["python", *start, *self.args])

    @property
    def piped_line(self) -> str:
        """The same, with its input."""
        typed = self.stdin.decode(errors="replace")
        escaped = typed.replace("\\", "\\\\").replace("%", "%%").replace("\n", "\\n")
        printf = "printf --" if typed.startswith("-") else "printf"
        return f"{printf} {shlex.quote(escaped)} | {self.line}" if typed else self.line


class Ending(NamedTuple):
    status: int
    crashed: bool  # by an exception, which `Session.raise_crash` raises
    written: dict[str, bytes]  # for an isolated run


class StillAsking(Fault):
    """The program was stopped while it asked for input, of which there was no more."""


class Dialogue:
    """Where the input has ended, the program meets the end of a file, unless it is to be `held`."""

    def __init__(self, command: Command, held: bool = False) -> None:
        self.command, self._held = command, held
        self.unanswered = 0  # how often it has asked for more input than it was given
        self._parts: list[tuple[str, bytearray]] = []
        self._typed_bytes = self._printed_bytes = 0

    def add(self, message: protocol.Talk) -> None:
        if isinstance(message, protocol.Said):
            for source, text in message.parts:
                self._add_part(source, text)
            return
        self.unanswered += 1
        if self._held:
            raise StillAsking("failed", "Your program is waiting for input.")
        self._parts.append(("end of input", bytearray()))
        if self.unanswered >= _MOST_QUESTIONS:
            raise StillAsking("failed", "Your program keeps asking, although its input has ended.")

    @property
    def output_until_the_input_ended(self) -> str:
        before = takewhile(lambda part: part[0] != "end of input", self)
        return "".join(text for source, text in before if source == "output")

    def data(self, *sources: str) -> bytes:
        return b"".join(data for source, data in self._parts if source in sources)

    def text(self, *sources: str) -> str:
        return self.data(*sources).decode(errors="replace")

    def __iter__(self) -> Iterator[tuple[str, str]]:
        """Each source and its text, in order."""
        return ((source, data.decode(errors="replace")) for source, data in self._parts)

    def _add_part(self, source: str, text: str) -> None:
        if source == "typed":
            self._typed_bytes += len(text)
        else:
            self._printed_bytes += len(text)
        if source not in _SOURCES or self._typed_bytes > len(self.command.stdin):
            raise Garbled
        if not (self._parts and self._parts[-1][0] == source):
            self._parts.append((source, bytearray()))
        self._parts[-1][1].extend(text.encode("latin-1", "replace"))
        if self._printed_bytes > protocol.MAX_OUTPUT:
            most = protocol.MAX_OUTPUT >> 20
            raise Fault("failed", f"Your program printed over {most} MB. Does every loop end?")
