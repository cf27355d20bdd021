"""The child's half of checks/suites/patch_sync.py, which calls these functions by name."""

import os
import sys
import warnings
from collections.abc import Callable
from contextlib import ExitStack, suppress
from importlib import import_module
from typing import Any

from grader.sandbox.objects.operations import SMALL_ARGUMENT, write_back
from grader.values import wire

last_arguments: list[Any] = []  # those of the call that ended last
_kept: dict[int, Any] = {}
_unpatched: dict[tuple[str, str], Any] = {}
_relaying = ExitStack()


def patch(module: str, name: str, *value: Any) -> None:
    """Repeat a test's patch of a library here, or undo it where no value is given."""
    if module == "os.environ":
        _unpatched.setdefault((module, name), None)
        os.environ.update({name: value[0]}) if value else os.environ.pop(name, None)
    elif module == "os.getcwd":
        _unpatched.setdefault((module, name), None)
        os.chdir(value[0] if value else sys.path[0])
    else:
        target = import_module(module)
        original = _unpatched.setdefault((module, name), getattr(target, name, None))
        setattr(target, name, value[0] if value else original)


def undo_all() -> None:
    """Where checks share a process, one test's patches must not reach the next."""
    for module, name in list(_unpatched):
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

    logging.basicConfig(level=logging.NOTSET, handlers=[handler := Relay()], force=True)
    _relaying.callback(logging.root.setLevel, logging.WARNING)
    _relaying.callback(logging.root.removeHandler, handler)
    _relaying.enter_context(warnings.catch_warnings())
    warnings.simplefilter("always")
    vars(warnings)["showwarning"] = lambda text, category, *_: warn(str(text), category)
