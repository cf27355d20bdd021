"""The child's standard output and error."""

import io
import sys
from typing import Any

_PASSED_ON = 64 << 10
_ECHOED = 1 << 20


class Tee(io.FileIO):
    """Passes on the start of what a call prints, so that a flood of prints costs little time."""

    def __init__(self, descriptor: int) -> None:
        super().__init__(descriptor, "w", closefd=False)
        self.kept = bytearray()

    def write(self, data: Any) -> int:
        if len(self.kept) < _PASSED_ON:
            super().write(data[:_PASSED_ON])
        if len(self.kept) < _ECHOED:
            self.kept += data[: _ECHOED - len(self.kept)]
        return len(data)


class Streams:
    def __init__(self) -> None:
        self._tees = Tee(1), Tee(2)
        self._texts = sys.stdout, sys.stderr = tuple(
            io.TextIOWrapper(tee, "utf-8", "backslashreplace", "\n", line_buffering=True)
            for tee in self._tees
        )

    def take(self) -> list[str]:
        """What was printed to each since this was last asked."""
        for text in self._texts:
            if not text.closed:
                text.flush()
        if not (self._tees[0].kept or self._tees[1].kept):
            return []
        printed = [tee.kept.decode(errors="replace") for tee in self._tees]
        for tee in self._tees:
            tee.kept.clear()
        return printed
