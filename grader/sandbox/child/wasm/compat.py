"""Making Python in WebAssembly behave as a native child does, where ordinary code would notice."""

import errno
import gc
import locale
import os
import re
import site
import socket
import sys
import time
from collections.abc import Callable
from signal import SIGABRT
from typing import Any, NoReturn

from grader.sandbox.child.wasm import files
from grader.sandbox.child.wrapping import wrap
from grader.sandbox.launchers import differences

_ENVIRONMENT = {"PATH": os.defpath, "USER": "student", "LOGNAME": "student"}
_LOCALES = "", "C", "POSIX"
_SPACED_HOURS = {"k": "H", "l": "I"}
_USUAL_GAP, _LONGEST_GAP = 2000, 256_000  # new objects between two collections of garbage


def install(leave: Callable[[int], None]) -> None:
    """As the image is built. `leave` ends the child with an exit code."""
    site.setquit()
    sys.breakpointhook = lambda *_, **__: None
    sys.dont_write_bytecode = True
    differences.widen_maxsize()
    vars(os).update(
        _exit=lambda status: leave(status % 256),  # WASI itself knows only success and failure
        abort=lambda: leave(-SIGABRT),
        system=_system,
        link=_refuse_link,
        symlink=_refuse_link,
    )
    vars(socket)["socketpair"] = _no_pair
    wrap(locale, "setlocale", _setlocale)
    wrap(time, "strftime", _strftime)
    files.install()


def start() -> None:
    """As a child starts."""
    os.environ.update(_ENVIRONMENT)
    sys.argv = ["-c"]
    gc.callbacks.append(_space_collections)
    # WASI has no clock for CPU time, and its stand-in would count from the build.
    began = time.monotonic_ns()
    vars(time)["process_time_ns"] = staticmethod(lambda: time.monotonic_ns() - began)
    vars(time)["process_time"] = staticmethod(lambda: time.process_time_ns() / 1e9)


def _space_collections(phase: str, info: dict[str, int]) -> None:
    """Fewer, while they find little. Python 3.14.0's take quadratic time over a heap of tuples."""
    if phase == "stop":
        gap = gc.get_threshold()[0]
        found_little = info["collected"] < gap // 10
        gc.set_threshold(min(2 * gap, _LONGEST_GAP) if found_little else _USUAL_GAP)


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


def _setlocale(original: Callable[..., str], /, *args: Any, **kwargs: Any) -> str:
    """WASI's own accepts any language, and goes on writing numbers and dates as in C."""
    wanted = args[1] if len(args) > 1 else kwargs.get("locale")
    name = wanted[0] if isinstance(wanted, tuple) else wanted
    if isinstance(name, str) and name.partition(".")[0] not in _LOCALES:
        raise locale.Error("unsupported locale setting")
    return original(*args, **kwargs)


def _strftime(original: Callable[..., str], form: str, /, *moment: Any) -> str:
    """WASI's own gives no text at all if it doesn't know one directive, such as `%l`."""

    def fill(directive: re.Match[str]) -> str:
        case, padding, letter = directive.groups()
        if letter == "P":
            return original("%p", *moment).lower()
        if letter in _SPACED_HOURS:
            padding, letter = padding or "_", _SPACED_HOURS[letter]
        text = original(f"%{padding}{letter}", *moment) or directive[0]
        return text.upper() if case else text

    return original(form, *moment) or re.sub(r"%([#^]?)([-_0]?)([EO]?.?)", fill, form)
