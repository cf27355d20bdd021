"""Noticing when code asks for something that a browser lacks, and that a terminal may have.

Each call still fails as it would. The note is there so that the failure costs no points.
"""

import asyncio
import hashlib
import os
import signal
import sys
import threading
from collections.abc import Callable
from types import FrameType
from typing import Any

from grader.sandbox.launchers import differences
from grader.sandbox.launchers.browser import system

_LIBRARIES = "/lib/", "/site-packages/"
# Modules that the standard library imports when it needs them, and can't do without.
_NEEDED = {
    "dbm": differences.module_feature("shelve"),
    "tzdata": differences.TIME_ZONES,
    "_multiprocessing": differences.module_feature("multiprocessing"),
}
_ABSENT = {hashlib: ("pbkdf2_hmac", "scrypt"), signal: ("alarm", "setitimer")}


def install() -> None:
    """Put a function that notes the attempt in place of each missing one, and watch imports."""
    sys.meta_path.append(_LastFinder())
    threading.Thread.start = _noting(differences.THREADS)  # type: ignore[method-assign]
    asyncio.run = _noting("`asyncio.run`")
    asyncio.new_event_loop = _noting("event loops")
    asyncio.get_event_loop = _noting("event loops")
    os.dup2 = _noting("`os.dup2`, which `capfd` needs")
    for module, names in _ABSENT.items():
        vars(module).update({name: _noting(f"`{module.__name__}.{name}`") for name in names})


def note(feature: str) -> None:
    """Tell the worker that code has asked for a missing feature."""
    system.call("missing", data=feature.encode(errors="replace"))


def _noting(feature: str) -> Callable[..., Any]:
    def refuse(*args: Any, **kwargs: Any) -> Any:
        note(feature)
        raise RuntimeError(f"Python in a browser has no {feature}")

    return refuse


class _LastFinder:
    """A finder that notes each module that no other finder has.

    A library's optional imports don't count.
    """

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name in _NEEDED:
            note(_NEEDED[name])
        if path or _importer(sys._getframe(1)).startswith(_LIBRARIES):
            return
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        if not any(finder.find_spec(name, None) for finder in later):
            note(differences.module_feature(name))


def _importer(frame: FrameType | None) -> str:
    while frame and "importlib" in frame.f_code.co_filename:
        frame = frame.f_back
    return frame.f_code.co_filename if frame else ""
