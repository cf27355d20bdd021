"""Repeating a test's patches and seeds in the child. The handlers are in child/patch_sync.py."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from grader.sandbox.operations import Operation


@dataclass
class Patch(Operation[None]):
    """Set a name in a library until the check ends.

    Three places that are no attributes are named like them: `os.environ` with a variable,
    `os.getcwd` with `cwd`, and `sys` with `getrecursionlimit()`. `provided:Node` is a class.
    """

    module: str
    name: str
    value: Any

    is_chore = is_mirrored = True

    @property
    def leaves_no_trace(self) -> bool:
        return self.module in ("os.environ", "os.getcwd")  # which hold only text


@dataclass
class Unpatch(Operation[None]):
    """Put back what a `Patch` replaced."""

    module: str
    name: str

    is_chore = True


@dataclass
class SetRandomState(Operation[None]):
    """Give `random` or `numpy.random` the state that it has in the test, which has seeded it."""

    module: str
    state: tuple[Any, ...]

    label = "random:setstate"


@dataclass
class RelayLogs(Operation[None]):
    """Pass every log record and warning to the test, whose own levels and filters decide."""

    log: Callable[[str, int, str], None]  # takes the logger's name, the level and the text
    warn: Callable[[str, Any], None]  # takes the text and the category

    label = ":relay"


@dataclass
class CatchUp(Operation[None]):
    """Do nothing. Like any operation, it carries the mirror's update."""

    is_chore = leaves_no_trace = True
