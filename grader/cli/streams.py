"""Making the standard streams safe to use, so that they can't change a score or an exit code."""

import errno
import io
import os
import sys
from typing import Any


class _Unheard(io.FileIO):
    """A pipe whose reader may have gone, as after `grade ... | head -1`."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows gives the second
                raise
            return len(data)


def secure_streams() -> None:
    # A closed stream's number would go to the next file or socket that is opened.
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    if sys.stdin is None:
        sys.stdin = open(0, closefd=False, encoding="utf-8")  # noqa: SIM115
    if sys.stderr is None:
        sys.stderr = open(2, "w", closefd=False, encoding="utf-8")  # noqa: SIM115
    if not os.isatty(1):
        encoding = sys.stdout.encoding if sys.stdout else "utf-8"
        raw = io.BufferedWriter(_Unheard(1, "w", closefd=False))
        sys.stdout = io.TextIOWrapper(raw, encoding, "backslashreplace", line_buffering=True)
