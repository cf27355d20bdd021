"""What one mirror tells the other, and what a mirror asks of its own side."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from grader.sandbox.mirror.shapes import Shape
from grader.values.wire import Flat

# A new object's record is a tag and its parts. Besides the names of types, there are these tags.
INSTANCE = "provided."  # with the name of a class after it. The parts are names and values
SUBCLASS = "subclass"  # the parts are a description of a class, and the record of its base
NAMED = "named"  # the parts are the path of an object that provided.py has made, and its record
PLACED = "placed"  # the parts are a Placement's fields, and the record of an array

Export = Callable[[Any], Any]  # as for `wire.flatten`


class Update(NamedTuple):
    """What has changed in a mirror. It crosses like a flat value, so each list has a tag."""

    tag: str
    first: int  # the number of the first new object. A check counts up from 1, and a child down
    new: list[Flat]  # their records
    edits: list[Flat]  # each has a tag, a number, and what `Entry.edit` gave
    late: list[Flat]  # the numbers of new objects that hold a frozenset, which hashes its members
    dropped: list[Flat]


class Side(Protocol):
    """The check's side or the child's, which decides about the types that are not built in."""

    def resolve(self, name: str, *fields: Any) -> Any:
        """Return what a reference from the other side stands for."""

    def instance_shape(self, value: Any) -> Shape | None:
        """Return an object's shape, if it crosses as an instance of a class in provided.py."""

    def new_instance(self, name: str) -> tuple[Any, Shape]:
        """Return an empty instance of the provided class of this name, with its shape."""

    def named_paths(self) -> dict[int, str]:
        """Return, by address, the paths of the objects of which the other side has made its own."""

    def named_object(self, path: str, blank: Any, parts: list[Flat]) -> tuple[Any, Shape] | None:
        """Return this side's own object and its shape, if it is to take the place of a new one."""

    def describe_subclass(self, value: Any, base: type) -> tuple[Any, ...] | None:
        """Say what a container's class adds to its base, if anything. None asks for a handle."""

    def imitate_subclass(self, base: type, description: tuple[Any, ...]) -> Any:
        """Return an empty container that behaves as the other side's does."""
