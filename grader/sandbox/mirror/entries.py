"""One mirrored object: whether it has changed, and how a change is told and made."""

from abc import ABC, abstractmethod
from collections.abc import Container, Iterable
from itertools import compress, count
from operator import is_, is_not
from typing import Any, Protocol

from grader.sandbox.mirror.shapes import Parts, Shape
from grader.values.wire import SCALARS, Flat

# The mirror's work is counted in looks. One is the time to see that one item is unchanged.
ENTRY_LOOKS = 20
CROSSING_LOOKS = 15 * ENTRY_LOOKS  # to send or receive an entry, besides its parts

# It tells live objects apart as `id` does, but without a call of each audit hook in a checker.
address_of = object.__hash__

_THE_END = (1 << 31) - 1
_NEVER_ENTRIES = {*SCALARS, int, tuple}


class Flattener(Protocol):
    """What an entry needs to write a change."""

    def flatten_parts(self, parts: Parts) -> list[Flat]: ...

    def flatten_whole(self, value: Any) -> Flat: ...


class Entry(ABC):
    """An object that both sides have. `seen` stands for what it held when they last agreed."""

    __slots__ = "hashes_parts", "is_pinned", "looks", "number", "seen", "value"

    def __init__(self, number: int, value: Any) -> None:
        self.number, self.value = number, value
        self.seen: Any = ()
        self.looks = ENTRY_LOOKS  # that it takes to see whether it has changed
        self.is_pinned = False  # it stays, even if nothing else holds it
        self.hashes_parts = False

    @abstractmethod
    def has_changed(self) -> bool: ...

    @abstractmethod
    def settle(self) -> None:
        """Take what it holds now as agreed."""

    def agree_on(self, seen: Any) -> None:
        """Go back to what was agreed at an earlier time."""
        self.seen = seen

    @abstractmethod
    def edit(self, flattener: Flattener) -> tuple[int, int, Flat]:
        """Return the start and the end of the parts that have gone, and what replaces them."""

    @abstractmethod
    def apply(self, start: int, stop: int, new: Any) -> None:
        """Make the other side's edit."""

    def inner_addresses(self, entries: Container[int]) -> list[int]:
        """Return the address of each of its parts that is among these."""
        return []

    def memory_owner(self) -> Any:
        """Return another object through which this one can change, or None."""
        return None


class ContainerEntry(Entry):
    """A container or an instance. It has changed unless it holds the very same objects."""

    __slots__ = "_inner", "_shape"

    def __init__(self, number: int, value: Any, shape: Shape) -> None:
        # Without a call of Entry's, since there may be very many.
        self.number, self.value, self.seen, self.is_pinned = number, value, (), False
        self._shape, self.hashes_parts, self.looks = shape, shape.hashes_parts, ENTRY_LOOKS
        self._inner: list[int] | None = None

    def has_changed(self) -> bool:
        now, seen = self._shape.parts(self.value), self.seen
        return len(now) != len(seen) or not all(map(is_, now, seen))

    def settle(self) -> None:
        self.seen = seen = self._shape.parts(self.value)
        self._inner, self.looks = None, ENTRY_LOOKS + len(seen)

    def agree_on(self, seen: Parts) -> None:
        self.seen, self._inner = seen, None

    def edit(self, flattener: Flattener) -> tuple[int, int, Flat]:
        now, seen = self._shape.parts(self.value), self.seen
        if not self._shape.is_ordered:
            return 0, _THE_END, ["list", *flattener.flatten_parts(now)]
        shorter = min(len(now), len(seen))
        start = _first_difference(now, seen, shorter)
        end = _first_difference(reversed(now), reversed(seen), shorter - start)
        return (
            start,
            len(seen) - end,
            ["list", *flattener.flatten_parts(now[start : len(now) - end])],
        )

    def apply(self, start: int, stop: int, new: Parts) -> None:
        if type(new) is not list:
            raise TypeError
        seen = self.seen
        self._shape.fill(self.value, [*seen[:start], *new, *seen[stop:]] if seen else new)

    def reshape(self, shape: Shape) -> None:
        """Read and write it in another way from now on, since its class has been replaced."""
        self._shape = shape

    def inner_addresses(self, entries: Container[int]) -> list[int]:
        if self._inner is None:
            is_leaf = _NEVER_ENTRIES.issuperset(map(type, self.seen))
            addresses = () if is_leaf else filter(entries.__contains__, map(address_of, self.seen))
            self._inner = [*addresses]
        return self._inner


def _first_difference(ours: Iterable[Any], theirs: Iterable[Any], most: int) -> int:
    return min(next(compress(count(), map(is_not, ours, theirs)), most), most)
