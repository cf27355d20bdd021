"""The child's standard streams."""

import builtins
import io
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from grader.sandbox.child.wrapping import wrap

_PASSED_ON = 64 << 10
_ECHOED = 1 << 20
_NAMES = {1: "<stdout>", 2: "<stderr>"}
_DESCRIPTORS = {0: 0, 1: 1, 2: 2, "/dev/stdin": 0, "/dev/stdout": 1, "/dev/stderr": 2}


def descriptor_of(file: Any) -> int | None:
    """Return the number of the standard stream that this argument of `open` names, if any."""
    name = os.fspath(file) if isinstance(file, os.PathLike) else file
    return _DESCRIPTORS.get(name) if isinstance(name, int | str) else None


class Tee(io.FileIO):
    """Keeps what a call prints, and passes on only the start, so that a flood costs little."""

    def __init__(self, descriptor: int, kept: bytearray) -> None:
        super().__init__(descriptor, "w", closefd=False)
        self.name = _NAMES[descriptor]
        self._kept = kept

    def seekable(self) -> bool:
        return False  # whatever the descriptor led to before the fork

    def write(self, data: Any) -> int:
        if len(self._kept) < _PASSED_ON:
            super().write(data[:_PASSED_ON])
        if len(self._kept) < _ECHOED:
            self._kept += data[: _ECHOED - len(self._kept)]
        return len(data)


class _SharedBuffer(io.BufferedWriter):
    """A buffer that outlives the wrappers that a submission puts around it.

    A file may be loaded several times in one child. If it says `sys.stdout =
    TextIOWrapper(sys.stdout.buffer)`, each load drops the last one's wrapper, which closes its
    buffer as it goes.
    """

    def write(self, data: Any) -> int:
        written = super().write(data)
        self.flush()  # a child may be ended at any moment
        return written

    def close(self) -> None:
        pass


class _StandardStream(io.TextIOWrapper):
    mode = "w"

    def close(self) -> None:
        super().close()
        io.BufferedWriter.close(self.buffer)  # type: ignore[arg-type]


class Streams:
    """Replaces standard output and error, so that what each call prints can be told apart."""

    def __init__(self) -> None:
        self._kept = {1: bytearray(), 2: bytearray()}
        buffers = [_SharedBuffer(Tee(number, kept)) for number, kept in self._kept.items()]
        output, errors = (
            _StandardStream(buffer, "utf-8", "backslashreplace", "\n", line_buffering=True)
            for buffer in buffers
        )
        self._texts = output, errors
        vars(sys).update(stdout=output, __stdout__=output, stderr=errors, __stderr__=errors)
        wrap(io, "open", self._open)
        builtins.open = io.open

    def take(self) -> list[str]:
        """Return what was printed to each stream since this was last asked."""
        # By exact type, since anything else may be a check's mock, which counts its calls.
        rewrapped = [text for text in (sys.stdout, sys.stderr) if type(text) is io.TextIOWrapper]
        for text in (*self._texts, *rewrapped):
            with suppress(ValueError, OSError):  # the submission has closed or detached it
                text.flush()
        if not any(self._kept.values()):
            return []
        printed = [kept.decode(errors="replace") for kept in self._kept.values()]
        for kept in self._kept.values():
            kept.clear()
        return printed

    def _open(self, original: Callable[..., Any], /, file: Any, *args: Any, **kwargs: Any) -> Any:
        """Stand in for `open`. The system can't open a socket by name, and would bypass the Tee."""
        if (descriptor := descriptor_of(file)) is not None:
            return self._reopen(original, descriptor, *args, **kwargs)
        return original(file, *args, **kwargs)

    def _reopen(
        self,
        original: Callable[..., Any],
        descriptor: int,
        mode: str = "r",
        buffering: int = -1,
        encoding: str | None = None,
        errors: str | None = None,
        newline: str | None = None,
        closefd: bool = True,
        opener: object = None,
    ) -> Any:
        """Open a standard stream. Closing it leaves the descriptor open, for the next load."""
        if descriptor == 0 or "r" in mode:
            return original(descriptor, mode, buffering, encoding, errors, newline, closefd=False)
        tee = Tee(descriptor, self._kept[descriptor])
        if "b" in mode:
            return io.BufferedWriter(tee) if buffering else tee
        return io.TextIOWrapper(io.BufferedWriter(tee), encoding, errors, newline, True)
