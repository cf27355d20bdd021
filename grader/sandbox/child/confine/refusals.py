"""Saying in plain words what the kernel has refused.

Nothing here is a guard. Each call is really made, and its error keeps its type and its number.
"""

import _posixsubprocess
import builtins
import errno
import io
import os
import socket
import sys
from collections.abc import Callable
from functools import partial, partialmethod
from types import FrameType
from typing import Any

from grader.sandbox.child.confine.own_files import is_own
from grader.sandbox.child.wrapping import wrap

_PROCESSES = "Checks can't start processes"
_FOR_POOLS = ", which `multiprocessing` needs"  # checks/evidence.py knows these words
_NETWORK = "Checks can't use the network"
_OUTSIDE = "Checks can't use files outside their own folder"

_REFUSED_CALLS = [
    (os, "fork forkpty posix_spawn posix_spawnp execv execve", _PROCESSES),
    (_posixsubprocess, "fork_exec", _PROCESSES),
    (os, "kill killpg", "Checks can't signal other processes"),
    (os, "link symlink mkfifo mknod", "Checks can't make links or special files"),
    (os, "getxattr setxattr removexattr", "Checks can't use extended attributes"),
    (os, "chmod fchmod chown fchown lchown utime", _OUTSIDE),
]
_LOOK_UPS = "getaddrinfo gethostbyname gethostbyname_ex gethostbyaddr"
_FILE_CALLS = "open listdir scandir mkdir rmdir remove unlink rename replace"


def install() -> None:
    """Wrap each function that the kernel may refuse, so that its error says why."""
    for module, names, reason in _REFUSED_CALLS:
        for name in names.split():
            wrap(module, name, partial(_explain, PermissionError, reason))
    wrap(os, "system", _system)

    for name in _LOOK_UPS.split():
        wrap(socket, name, partial(_explain, OSError, _NETWORK))
    socket.socket.__init__ = partialmethod(_new_socket, socket.socket.__init__)  # type: ignore[method-assign, assignment]

    for name in _FILE_CALLS.split():
        wrap(os, name, _use_file)
    wrap(io, "open", _use_file)
    builtins.open = io.open


def _explain(
    kind: type[OSError], reason: str, original: Callable[..., Any], /, *args: Any, **kwargs: Any
) -> Any:
    try:
        return original(*args, **kwargs)
    except kind as error:
        _reword(error, reason + _FOR_POOLS * (reason == _PROCESSES and _is_in_multiprocessing()))
        raise


def _is_in_multiprocessing() -> bool:
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_globals.get("__package__") != "multiprocessing":
        frame = frame.f_back
    return frame is not None


def _new_socket(
    new: socket.socket, original: Callable[..., None], *args: Any, **kwargs: Any
) -> None:
    _explain(PermissionError, _NETWORK, original, new, *args, **kwargs)


def _use_file(original: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    try:
        return original(*args, **kwargs)
    except OSError as error:
        # Landlock answers a move across its border as if it were to another disk.
        if error.errno in (errno.EACCES, errno.EXDEV):
            paths = [path for path in (error.filename, error.filename2) if path is not None]
            if not all(map(is_own, paths)):
                _reword(error, _OUTSIDE)
        raise


def _system(original: Callable[[Any], int], command: Any) -> int:
    """Run `os.system`, which fails as a shell does, and say why on stderr.

    To raise would end a right answer at a mere `clear`.
    """
    status = original(command)
    os.write(2, f"{_PROCESSES}: {command!r}\n".encode())
    return status


def _reword(error: OSError, reason: str) -> None:
    error.strerror = reason
    error.args = error.errno, reason
