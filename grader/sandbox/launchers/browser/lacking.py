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

from grader.sandbox.launchers.browser import system

_LIBRARIES = "/lib/", "/site-packages/"
# Modules that the standard library imports when it needs them, and can't do without.
_NEEDED = {
    "dbm": "module `shelve`",
    "tzdata": "time zones",
    "_multiprocessing": "module `multiprocessing`",
}
_ABSENT = {hashlib: ("pbkdf2_hmac", "scrypt"), signal: ("alarm", "setitimer")}


def install() -> None:
    sys.meta_path.append(_LastFinder())
    threading.Thread.start = _noting("threads")  # type: ignore[method-assign]
    asyncio.run = _noting("`asyncio.run`")
    asyncio.new_event_loop = _noting("event loops")
    asyncio.get_event_loop = _noting("event loops")
    os.dup2 = _noting("`os.dup2`, which `capfd` needs")
    for module, names in _ABSENT.items():
        vars(module).update({name: _noting(f"`{module.__name__}.{name}`") for name in names})


def _note(what: str) -> None:
    system.call("lack", data=what.encode(errors="replace"))


def _noting(what: str) -> Callable[..., Any]:
    def refuse(*args: Any, **kwargs: Any) -> Any:
        _note(what)
        raise RuntimeError(f"Python in a browser has no {what}")

    return refuse


class _LastFinder:
    """Is asked only for what no earlier finder has. A library's optional imports don't count."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name in _NEEDED:
            _note(_NEEDED[name])
        if path or _importer(sys._getframe(1)).startswith(_LIBRARIES):
            return
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        if not any(finder.find_spec(name, None) for finder in later):
            _note(f"module `{name}`")


def _importer(frame: FrameType | None) -> str:
    while frame and "importlib" in frame.f_code.co_filename:
        frame = frame.f_back
    return frame.f_code.co_filename if frame else ""
