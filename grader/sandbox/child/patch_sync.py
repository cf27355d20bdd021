"""The child's half of a suite's mirroring. The grader calls these functions by name."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from grader.sandbox.objects.operations import last_arguments, write_back
from grader.values import wire

SMALL = 10_000  # an argument is watched up to this many characters
_kept: dict[int, Any] = {}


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
            if len(str(wire.flatten(_kept[number], id))) < SMALL:
                small[number] = _kept[number]
    return small


def relay(relays: tuple[Callable[..., None], ...]) -> None:
    """Pass on every log record and warning. The test's own levels and filters decide."""
    import logging

    log, warn = relays

    class Relay(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            log(record.name, record.levelno, record.getMessage())

    logging.basicConfig(level=logging.NOTSET, handlers=[Relay()], force=True)
    warnings.simplefilter("always")
    vars(warnings)["showwarning"] = lambda text, category, *_: warn(str(text), category)
