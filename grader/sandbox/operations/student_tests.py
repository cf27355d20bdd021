"""Running a student's own tests, and what those may ask of an implementation.

`RunTests` is handled in child/student_tests/tester.py, and the others in facade.py beside it. The
tests may send only those that checks/student_tests/relay.py lists.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from grader.sandbox.operations import Operation

Interface = dict[str, list[str]]  # the names that tests may use, by module
FileChanges = dict[str, bytes | bool]  # by path: a file's content, True for a folder, False if gone

# What a test may replace in the implementation's process. grade itself uses none of it there.
PATCHABLE = {
    "builtins": ("input", "print", "open"),
    "sys": ("stdin", "argv", "exit"),
    "time": ("time", "sleep"),
    "random": tuple(name for name in random.__all__ if name.islower()),
}


def is_patchable(module: str, name: str) -> bool:
    """Whether a test's `Patch` of this place may be repeated in the implementation's process."""
    return module in ("os.getcwd", "os.environ") or name in PATCHABLE.get(module, ())


@dataclass
class RunTests(Operation[dict[str, Any]]):
    """Run pytest on a file. Gives the fields of a `TestSummary`, which the tests can forge."""

    file: str
    interface: Interface
    exchange: Callable[[str], str]  # passes a message to the implementation, and gives its next one


@dataclass
class Seal(Operation[str | None]):
    """Import every module, and remove the source. Gives the reason if that can't be done.

    Otherwise a function that reads files could be asked for its own, or be given one to import.
    """

    interface: Interface


@dataclass
class GetName(Operation[Any]):
    """Give the value of a module's name, if the interface has it."""

    module: str
    name: str

    is_mirrored = True


@dataclass
class SetName(Operation[None]):
    """Set a module's name, if the interface has it or it is a built-in that may be patched."""

    module: str
    name: str
    value: Any

    is_mirrored = True


@dataclass
class DeleteName(Operation[None]):
    """Delete a name that `SetName` could set."""

    module: str
    name: str


@dataclass
class GetAttribute(Operation[Any]):
    """Give an object's public attribute, unless it leads to the code."""

    owner: Any
    name: str

    is_mirrored = True


@dataclass
class SetAttribute(Operation[None]):
    """Set an object's public attribute."""

    owner: Any
    name: str
    value: Any

    is_mirrored = True


@dataclass
class DeleteAttribute(Operation[None]):
    """Delete an object's public attribute."""

    owner: Any
    name: str

    is_mirrored = True


@dataclass
class ExchangeFiles(Operation[FileChanges]):
    """Make these changes to the folder, and give those that the implementation has made."""

    changes: FileChanges
