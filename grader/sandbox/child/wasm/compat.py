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
    """Patch the standard library, as the image is built. `leave` ends a child with an exit code."""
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
    """Set up the environment and the clocks, as each child starts."""
    os.environ.update(_ENVIRONMENT)
    sys.argv = ["-c"]
    gc.callbacks.append(_space_collections)
    # WASI has no clock for CPU time, and its stand-in would count from the build.
    began = time.monotonic_ns()
    vars(time)["process_time_ns"] = staticmethod(lambda: time.monotonic_ns() - began)
    vars(time)["process_time"] = staticmethod(lambda: time.process_time_ns() / 1e9)


def _space_collections(phase: str, info: dict[str, int]) -> None:
    """Collect garbage less often while collections find little.

    In Python 3.14.0 they take quadratic time over a heap of tuples.
    """
    if phase == "stop":
        gap = gc.get_threshold()[0]
        found_little = info["collected"] < gap // 10
        gc.set_threshold(min(2 * gap, _LONGEST_GAP) if found_little else _USUAL_GAP)


def _system(command: Any) -> int:
    """Report failure as a shell does. To raise would end a right answer at a mere `clear`."""
    os.write(2, f"Checks can't start processes: {command!r}\n".encode())
    return 127 << 8


def _refuse_link(*_: Any, **__: Any) -> NoReturn:
    """Refuse in a native child's words. Code that goes around this is ended by the host."""
    raise PermissionError(errno.EPERM, "Checks can't make links or special files")


def _no_pair(*_: Any, **__: Any) -> NoReturn:
    """Fail as a missing feature, not as a refusal, since a native child can have a socket pair."""
    raise OSError(errno.ENOTSUP, "Python in WebAssembly has no socket pairs")


def _setlocale(original: Callable[..., str], /, *args: Any, **kwargs: Any) -> str:
    """Refuse every locale but C. WASI would accept any, and go on writing numbers as in C."""
    wanted = args[1] if len(args) > 1 else kwargs.get("locale")
    name = wanted[0] if isinstance(wanted, tuple) else wanted
    if isinstance(name, str) and name.partition(".")[0] not in _LOCALES:
        raise locale.Error("unsupported locale setting")
    return original(*args, **kwargs)


def _strftime(original: Callable[..., str], form: str, /, *moment: Any) -> str:
    """Fill in the directives that WASI doesn't know, such as `%l`. It would give no text at all."""

    def fill(directive: re.Match[str]) -> str:
        case, padding, letter = directive.groups()
        if letter == "P":
            return original("%p", *moment).lower()
        if letter in _SPACED_HOURS:
            padding, letter = padding or "_", _SPACED_HOURS[letter]
        text = original(f"%{padding}{letter}", *moment) or directive[0]
        return text.upper() if case else text

    return original(form, *moment) or re.sub(r"%([#^]?)([-_0]?)([EO]?.?)", fill, form)
