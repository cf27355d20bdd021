"""A second try, for what the machine may have spoilt."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from grader.errors import MachineError

T = TypeVar("T")


def steadily(attempt: Callable[[], T], is_suspect: Callable[[T], bool]) -> T:
    """The first result, unless it is suspect or the machine failed. Then the second, as it is."""
    with suppress(MachineError):
        result = attempt()
        if not is_suspect(result):
            return result
    return attempt()
