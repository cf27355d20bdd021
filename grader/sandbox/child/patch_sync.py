"""The child's half of checks/suites/patch_sync.py, which calls these functions by name."""

import os
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from importlib import import_module
from os import chdir, getcwd  # by name, since a test may patch the module
from typing import Any

from grader.sandbox.objects.operations import SMALL_ARGUMENT, write_back
from grader.values import wire

last_arguments: list[Any] = []  # those of the call that ended last
last_result: list[Any] = [None]
_kept: dict[int, Any] = {}
_unpatched: dict[tuple[str, str], Any] = {}
_relaying = ExitStack()


def patch(module: str, name: str, *value: Any) -> None:
    """Repeat a test's patch of a library here, or undo it where no value is given."""
    read, write = _accessors(module, name)
    original = _unpatched.setdefault((module, name), read())
    write(value[0] if value else original)


def _accessors(module: str, name: str) -> tuple[Callable[[], Any], Callable[[Any], None]]:
    if module == "os.environ":
        return partial(os.environ.get, name), partial(set_variable, name)
    if module == "os.getcwd":
        return current_folder, change_folder
    if (module, name) == ("sys", "getrecursionlimit()"):
        return sys.getrecursionlimit, sys.setrecursionlimit
    target = import_module(module)
    return partial(getattr, target, name, None), partial(setattr, target, name)


def set_variable(name: str, value: str | None) -> None:
    if value is None:
        os.environ.pop(name, None)
    else:
        os.environ[name] = value


def current_folder() -> str:
    """Students' code may have removed it."""
    with suppress(OSError):
        return getcwd()
    return sys.path[0]


def change_folder(folder: str) -> None:
    chdir(folder if os.path.isdir(folder) else sys.path[0])


@contextmanager
def suspended() -> Iterator[None]:
    """A new process would have the test's environment and folder, and none of its other patches."""
    with ExitStack() as afterwards:
        for (module, name), original in _unpatched.items():
            if module not in ("os.environ", "os.getcwd"):
                read, write = _accessors(module, name)
                afterwards.callback(write, read())
                write(original)
        yield


def undo_all() -> None:
    """Where checks share a process, one test's patches must not reach the next."""
    for module, name in reversed(_unpatched):
        patch(module, name)
    _unpatched.clear()
    _relaying.close()


def refill(owner: Any, name: str, before: Any, after: Any) -> None:
    """Repeat a change that a test made to its copy of an attribute, unless the copy was stale."""
    if (held := getattr(owner, name, None)) == before:
        write_back(held, after)


def keep(numbers: dict[int, int]) -> None:
    """Number the last call's arguments, by position, since an object may have held on to them."""
    _kept.update({number: last_arguments[position] for position, number in numbers.items()})


def change(number: int, value: Any) -> None:
    write_back(_kept[number], value)


def kept(numbers: list[int]) -> dict[int, Any]:
    small = {}
    for number in numbers:
        with suppress(wire.WireError):
            if len(str(wire.flatten(_kept[number], id))) < SMALL_ARGUMENT:
                small[number] = _kept[number]
    return small


def relay(relays: tuple[Callable[..., None], ...]) -> None:
    """Pass on every log record and warning. The test's own levels and filters decide."""
    import logging

    log, warn = relays

    class Relay(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            log(record.name, record.levelno, record.getMessage())

    root = logging.root
    _relaying.callback(root.setLevel, root.level)
    _relaying.callback(setattr, root, "handlers", root.handlers)
    root.setLevel(logging.NOTSET)
    root.handlers = [Relay()]
    _relaying.enter_context(warnings.catch_warnings())
    warnings.simplefilter("always")
    vars(warnings)["showwarning"] = lambda text, category, *_: warn(str(text), category)
