"""Making Python in WebAssembly behave as a native child does, where ordinary code would notice."""

import builtins
import errno
import io
import os
import site
import socket
import stat
import sys
import time
from collections.abc import Callable
from signal import SIGABRT
from typing import Any, NoReturn

from grader.sandbox.child.wrapping import wrap

_ENVIRONMENT = {"PATH": os.defpath, "USER": "student", "LOGNAME": "student"}


def install(leave: Callable[[int], None]) -> None:
    """As the image is built. `leave` ends the child with an exit code."""
    site.setquit()
    sys.breakpointhook = lambda *_, **__: None
    sys.dont_write_bytecode = True
    sys.maxsize = 2**63 - 1  # it often stands for a number greater than any other
    vars(os).update(
        _exit=lambda status: leave(status % 256),  # WASI itself knows only success and failure
        abort=lambda: leave(-SIGABRT),
        system=_system,
        link=_refuse_link,
        symlink=_refuse_link,
    )
    vars(socket)["socketpair"] = _no_pair
    wrap(os, "chmod", _chmod)
    wrap(os, "stat", _stat)
    wrap(io, "open", _open)
    builtins.open = io.open


def start() -> None:
    """As a child starts."""
    os.environ.update(_ENVIRONMENT)
    sys.argv = ["-c"]
    # WASI has no clock for CPU time, and its stand-in would count from the build.
    began = time.monotonic_ns()
    vars(time)["process_time_ns"] = staticmethod(lambda: time.monotonic_ns() - began)
    vars(time)["process_time"] = staticmethod(lambda: time.process_time_ns() / 1e9)


def _system(command: Any) -> int:
    """It reports failure as a shell does. To raise would end a right answer at a mere `clear`."""
    os.write(2, f"Checks can't start processes: {command!r}\n".encode())
    return 127 << 8


def _refuse_link(*_: Any, **__: Any) -> NoReturn:
    """Only the words. Code that goes around this is ended by the host."""
    raise PermissionError(errno.EPERM, "Checks can't make links or special files")


def _no_pair(*_: Any, **__: Any) -> NoReturn:
    """A native child can have one. So this is a lack, where any other socket is a refusal."""
    raise OSError(errno.ENOTSUP, "Python in WebAssembly has no socket pairs")


def _chmod(_: object, path: Any, mode: int, **options: Any) -> None:
    """It changes nothing, as in a native child. WASI's own would succeed for any path at all."""
    os.stat(path, **options)


def _open(
    original: Callable[..., Any], /, file: Any, mode: str = "r", *args: Any, **kwargs: Any
) -> Any:
    if _is_null(file):
        return _Null() if "b" in mode else io.TextIOWrapper(_Null(), "utf-8", "replace")
    return original(file, mode, *args, **kwargs)


def _stat(original: Callable[..., Any], /, path: Any, **options: Any) -> Any:
    if _is_null(path):
        return os.stat_result((stat.S_IFCHR | 0o666, *[0] * 9))
    return original(path, **options)


def _is_null(path: Any) -> bool:
    return isinstance(path, str | os.PathLike) and os.fspath(path) == os.devnull


class _Null(io.BytesIO):
    name = os.devnull

    def write(self, data: Any) -> int:
        return len(data)
