"""A test's patches are made in the grader's process. This repeats them in the student's."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module
from io import StringIO
from os import getcwd
from types import ModuleType
from typing import Any

from grader.sandbox.session import Session

_OURS = {"pytest", "_pytest", "unittest", "hypothesis", "grader", "sys", "__future__", ""}
_UNSET = object()


class Mirroring:
    """Compares the libraries that a suite names, the environment and the folder with before."""

    def __init__(self, session: Session, libraries: Iterable[str]) -> None:
        self._session = session
        self._watched: dict[str, Any] = {}
        for name in {"builtins", *libraries}:
            if name.partition(".")[0] not in (*_OURS, session.program.module):
                with suppress(ImportError):
                    module = import_module(name)
                    if name == "provided" or not _is_authors(module):
                        self._watched[name] = vars(module)
        self._sent: dict[tuple[str, str], Any] = {}
        self._before: dict[str, dict[str, Any]] = {}

    def start_test(self) -> None:
        self._before = {name: dict(now) for name, now in self._now().items()}
        self._sent = {}
        self._session.before_request = self._catch_up

    def _now(self) -> dict[str, Any]:
        typed = {"stdin": sys.stdin} if type(sys.stdin) is StringIO else {}
        places = {"os.environ": dict(os.environ), "os.getcwd": {"cwd": getcwd()}}
        return {**self._watched, **places, "sys": typed}

    def _catch_up(self) -> None:
        patched = {
            (module, name): value
            for module, now in self._now().items()
            if now != self._before[module]
            for name, value in now.items()
            if not (name.startswith(("_", "PYTEST_")) or isinstance(value, ModuleType))
            if not _same(value, self._before[module].get(name, _UNSET))
        }
        sent, self._sent = self._sent, patched  # first, since each request below comes back here
        for key in sent.keys() - patched.keys():
            self._session.request("patch", *key)
        for key, value in patched.items():
            if not _same(value, sent.get(key, _UNSET)):
                self._session.request("patch", *key, value)


def _same(one: Any, other: Any) -> bool:
    return one is other or (type(one) is type(other) is str and one == other)


def _is_authors(module: ModuleType) -> bool:
    return type(module.__loader__).__module__.startswith("grader.")
