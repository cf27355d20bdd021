"""The calls that processes.js answers, in place of an operating system.

They go through a device, so that JavaScript holds no state that an image of memory would miss.
"""

import os
import struct
from collections.abc import Callable
from typing import Literal

# These act on the process that is named.
Control = Literal["fork", "post", "run", "usage", "printed", "end"]
# These act on the caller.
Own = Literal["template", "read", "say", "heard", "limit", "missing"]

_DEVICE = 3  # the descriptor
_HEADER = struct.Struct("<8sI")
_read, _write = os.read, os.write  # before a student or a test can patch them

# processes.js calls `step` whenever the process is run, and `hear` for what another one says.
_step: Callable[[], None]
listeners: list[Callable[[bytes], None]] = []


class Idle(BaseException):
    """The process has nothing to read. It can't wait, so it returns until it is run again."""


def call(name: Control | Own, number: int = 0, data: bytes | memoryview = b"") -> bytes:
    """Make one call, and return its answer. `number` names a process, or is an amount."""
    size = _write(_DEVICE, _HEADER.pack(name.encode(), number) + data)  # that of the answer
    return _read(_DEVICE, size) if size else b""


def read() -> bytes:
    """Return the next message for this process, or raise Idle."""
    if message := call("read"):
        return message
    raise Idle


def run_next(work: Callable[[], None]) -> None:
    """Say what this process and its copies do when they are next run."""
    global _step
    _step = work


def step() -> None:
    """Run this process until it is idle."""
    try:  # noqa: SIM105 (a test may have patched contextlib)
        _step()
    except Idle:
        pass


def hear() -> None:
    """Pass what another process has just said to the listener that is waiting for it."""
    listeners[-1](call("heard"))
