"""The standard streams of one run of a program. All that passes through them is told, in order."""

import builtins
import io
import os
import sys
from _thread import RLock
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any
from weakref import WeakSet

from grader.sandbox import protocol
from grader.sandbox.child.streams import descriptor_of
from grader.sandbox.child.wrapping import wrap
from grader.sandbox.operations.programs import MAX_OUTPUT

_TOLD_AT_ONCE = 200  # the first writes, so that they are known even if the program never ends
_BATCH_BYTES = 16 << 10
_SOURCES = {1: "output", 2: "errors"}


class Terminal(ExitStack):
    """Replaces the standard streams, `input`, `open`, `os.read` and `os.write` while entered."""

    def __init__(self, typed: bytes, tell: Callable[[protocol.Talk], None]) -> None:
        super().__init__()
        self._typed, self._tell = io.BytesIO(typed), tell
        self._is_in_a_line = False  # the input ends without a line ending, and has been read
        self._untold: list[tuple[str, bytearray]] = []
        self._untold_bytes = self._writes = 0
        self._lock = RLock()
        self._opened: WeakSet[Any] = WeakSet()
        self._output, self._errors = self._stream(1), self._stream(2, errors="backslashreplace")

    def __enter__(self) -> "Terminal":
        streams = {"stdin": self._stream(0), "stdout": self._output, "stderr": self._errors}
        for name, stream in streams.items():
            for alias in (name, f"__{name}__"):
                self.callback(setattr, sys, alias, getattr(sys, alias))
                setattr(sys, alias, stream)
        handlers: list[tuple[Any, str, Callable[..., Any]]] = [
            (builtins, "input", self._input),
            (builtins, "open", self._open),
            (io, "open", self._open),
            (os, "read", self._read),
            (os, "write", self._write),
        ]
        for module, name, handler in handlers:
            self.callback(setattr, module, name, getattr(module, name))
            wrap(module, name, handler)
        self.callback(self._finish)
        return self

    def say(self, source: str, data: bytes) -> None:
        """Note what passed, and tell the grader at once or, for a talkative program, in batches."""
        with self._lock:
            if not (self._untold and self._untold[-1][0] == source):
                self._untold.append((source, bytearray()))
            self._untold[-1][1].extend(data)
            self._untold_bytes += len(data)
            self._writes += 1
            if self._writes <= _TOLD_AT_ONCE or self._untold_bytes >= _BATCH_BYTES:
                self._tell_the_rest()

    def next_line(self, most_bytes: int) -> bytes:
        """Return more input, as a keyboard gives it: never more than one line."""
        self.flush()
        line = self._typed.readline(most_bytes)
        if line:
            self.say("typed", line)
        elif not self._is_in_a_line:
            self._tell_the_rest()
            self._tell(protocol.InputEnded())
        self._is_in_a_line = bool(line) and not line.endswith(b"\n")
        return line

    def flush(self) -> None:
        _flush(sys.stdout, self._output, sys.stderr, self._errors)

    def flush_files(self) -> None:
        """Write out the files that were left open, as Python does when it ends."""
        _flush(*self._opened)

    def _finish(self) -> None:
        self.flush()
        self.flush_files()
        self._tell_the_rest()

    def _tell_the_rest(self) -> None:
        with self._lock:
            parts, self._untold, self._untold_bytes = self._untold, [], 0
            most = MAX_OUTPUT + 1
            if parts:
                self._tell(protocol.Said([(s, data[:most].decode("latin-1")) for s, data in parts]))

    def _stream(
        self, descriptor: int, encoding: str | None = None, errors: str | None = None
    ) -> Any:
        buffer = self._buffer(descriptor)
        return io.TextIOWrapper(buffer, encoding or "utf-8", errors, "\n", line_buffering=True)

    def _buffer(self, descriptor: int) -> Any:
        device = _Device(self, descriptor)
        return device if descriptor else io.BufferedReader(device)

    def _input(self, original: Callable[[], str], prompt: object = "", /) -> str:
        self.flush()
        self.say("prompt", str(prompt).encode())
        return original()

    def _open(
        self, original: Callable[..., Any], /, file: Any, mode: str = "r", *args: Any, **named: Any
    ) -> Any:
        descriptor = descriptor_of(file)
        if descriptor is None:
            opened = original(file, mode, *args, **named)
        elif "b" in mode:
            opened = self._buffer(descriptor)
        else:
            opened = self._stream(descriptor, named.get("encoding"), named.get("errors"))
        self._opened.add(opened)
        return opened

    def _read(self, original: Callable[[int, int], bytes], descriptor: int, size: int) -> bytes:
        if descriptor != 0:
            return original(descriptor, size)
        data = b""
        while len(data) < size and (self._has_more() or not data):  # a pipe gives all that it has
            if not (line := self.next_line(size - len(data))):
                break
            data += line
        return data

    def _has_more(self) -> bool:
        return self._typed.tell() < len(self._typed.getbuffer())

    def _write(self, original: Callable[[int, Any], int], descriptor: int, data: Any) -> int:
        if descriptor not in _SOURCES:
            return original(descriptor, data)
        self.say(_SOURCES[descriptor], data)
        return len(data)


class _Device(io.RawIOBase):
    def __init__(self, terminal: Terminal, descriptor: int) -> None:
        self._terminal, self._descriptor = terminal, descriptor
        self.name = ("<stdin>", "<stdout>", "<stderr>")[descriptor]

    def fileno(self) -> int:
        return self._descriptor

    def readable(self) -> bool:
        return self._descriptor == 0

    def writable(self) -> bool:
        return self._descriptor != 0

    def readinto(self, buffer: Any) -> int:
        line = self._terminal.next_line(len(buffer))
        buffer[: len(line)] = line
        return len(line)

    def write(self, data: Any) -> int:
        self._terminal.say(_SOURCES[self._descriptor], data)
        return len(data)


def _flush(*streams: Any) -> None:
    for stream in streams:
        try:  # noqa: SIM105 - `suppress` would be slow, for each line of a long input
            stream.flush()
        except (ValueError, OSError, AttributeError):  # it has been closed, detached or replaced
            pass
