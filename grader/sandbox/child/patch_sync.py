"""The child's half of mirror/patches.py: it repeats a test's patches and seeds."""

import os
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from importlib import import_module
from os import chdir, getcwd  # by name, since a test may patch the module
from random import setstate
from typing import Any

from grader.sandbox.child.handlers import ChildContext, handles
from grader.sandbox.operations import patches

_unpatched: dict[tuple[str, str], Any] = {}
_relaying = ExitStack()


@handles(patches.Patch)
def _patch(_: ChildContext, request: patches.Patch) -> None:
    patch(request.module, request.name, request.value)


@handles(patches.Unpatch)
def _unpatch(_: ChildContext, request: patches.Unpatch) -> None:
    patch(request.module, request.name)


@handles(patches.SetRandomState)
def _set_random_state(_: ChildContext, request: patches.SetRandomState) -> None:
    is_pythons = request.module == "random"
    (setstate if is_pythons else import_module("numpy.random").set_state)(request.state)


@handles(patches.CatchUp)
def _catch_up(_: ChildContext, request: patches.CatchUp) -> None:
    pass


def patch(module: str, name: str, *value: Any) -> None:
    """Repeat a test's patch of a library here, or undo it where no value is given."""
    read, write = _accessors(module, name)
    original = _unpatched.setdefault((module, name), read())
    write(value[0] if value else original)


def _accessors(module: str, name: str) -> tuple[Callable[[], Any], Callable[[Any], None]]:
    """Return a function that reads the patched place, and one that writes it."""
    if module == "os.environ":
        return partial(os.environ.get, name), partial(set_variable, name)
    if module == "os.getcwd":
        return current_folder, change_folder
    if (module, name) == ("sys", "getrecursionlimit()"):
        return sys.getrecursionlimit, sys.setrecursionlimit
    module, _, kind = module.partition(":")
    target = getattr(import_module(module), kind) if kind else import_module(module)
    return partial(getattr, target, name, None), partial(setattr, target, name)


def set_variable(name: str, value: str | None) -> None:
    """Set an environment variable, or with None remove it."""
    if value is None:
        os.environ.pop(name, None)
    else:
        os.environ[name] = value


def current_folder() -> str:
    """Return the working folder, or the scratch folder if the student's code has removed that."""
    with suppress(OSError):
        return getcwd()
    return sys.path[0]


def change_folder(folder: str) -> None:
    """Move to a folder, or to the scratch folder if that one is gone."""
    chdir(folder if os.path.isdir(folder) else sys.path[0])


@contextmanager
def suspended() -> Iterator[None]:
    """Undo the test's patches meanwhile, but for the environment and the working folder.

    Those two are all that a new process would inherit.
    """
    with ExitStack() as afterwards:
        for (module, name), original in _unpatched.items():
            if module not in ("os.environ", "os.getcwd"):
                read, write = _accessors(module, name)
                afterwards.callback(write, read())
                write(original)
        yield


def undo_all() -> None:
    """Undo every patch. Where checks share a process, one test's must not reach the next."""
    for module, name in reversed(_unpatched):
        patch(module, name)
    _unpatched.clear()
    _relaying.close()


@handles(patches.RelayLogs)
def _relay_logs(_: ChildContext, request: patches.RelayLogs) -> None:
    import logging

    log, warn = request.log, request.warn

    class Forwarder(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            log(record.name, record.levelno, record.getMessage())

    root = logging.root
    _relaying.callback(root.setLevel, root.level)
    _relaying.callback(setattr, root, "handlers", root.handlers)
    root.setLevel(logging.NOTSET)
    root.handlers = [Forwarder()]
    _relaying.enter_context(warnings.catch_warnings())
    warnings.simplefilter("always")
    vars(warnings)["showwarning"] = lambda text, category, *_: warn(str(text), category)
