"""Repeating a test's patches and changes in the child. The handlers are in child/patch_sync.py."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from grader.sandbox.operations import Operation


@dataclass
class Patch(Operation[None]):
    """Set a name in a library until the check ends.

    Three places that are no attributes are named like them: `os.environ` with a variable,
    `os.getcwd` with `cwd`, and `sys` with `getrecursionlimit()`.
    """

    module: str
    name: str
    value: Any

    is_chore = True


@dataclass
class Unpatch(Operation[None]):
    """Put back what a `Patch` replaced."""

    module: str
    name: str

    is_chore = True


@dataclass
class SetRandomState(Operation[None]):
    """Give `random` the state that it has in the test, after the test has seeded it."""

    state: tuple[Any, ...]

    label = "random:setstate"


@dataclass
class RelayLogs(Operation[None]):
    """Pass every log record and warning to the test, whose own levels and filters decide."""

    log: Callable[[str, int, str], None]  # takes the logger's name, the level and the text
    warn: Callable[[str, Any], None]  # takes the text and the category

    label = ":relay"


@dataclass
class ChangeAttribute(Operation[None]):
    """Repeat a change that a test made to its copy of an attribute, unless the copy was stale."""

    owner: Any
    name: str
    before: Any
    after: Any

    label = ":refill"


@dataclass
class KeepArguments(Operation[None]):
    """Number some of the last call's arguments, since an object may have held on to them."""

    numbers: dict[int, int]  # by the arguments' positions

    label = ":keep"


@dataclass
class ChangeArgument(Operation[None]):
    """Repeat a change that a test made to its copy of a kept argument."""

    number: int
    value: Any

    label = ":change"


@dataclass
class FetchArguments(Operation[dict[int, Any]]):
    """Give the kept arguments as they are now, without those that have grown too large."""

    numbers: list[int]

    label = ":kept"
