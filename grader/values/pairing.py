"""Giving each expected item an actual item of its own, where order is free.

Taking the first match would refuse right answers: within 1, the first of [2, 1] could take the 2 of
[2, 3], and leave nothing for the second. So an item may take another's partner if that one can move
on. This is bipartite matching by augmenting paths, tried only among items that sort close together.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Generator, Iterable, Iterator
from itertools import chain, islice
from typing import Any, TypeVar

from grader.values.sketch import Sketch, Sketcher

T = TypeVar("T")

# It yields an expected and an actual value, is sent their difference or None, and returns a T.
Asking = Generator[tuple[Any, Any], Any, T]


class Matcher:
    """Sorts and pairs the parts of two values, and sketches each part only once."""

    def __init__(self, tolerance: float | None) -> None:
        self._sketch = Sketcher(tolerance).sketch

    def in_order(self, items: Iterable[Any]) -> list[Any]:
        """Sort items of any types, in the same way in every run."""
        return sorted(items, key=self._sketch)

    def pairing(self, expected: list[Any], actual: list[Any]) -> "Pairing":
        return Pairing(expected, actual, self._sketch)


class Pairing:
    """A matching of expected items with actual ones.

    An expected item goes by its *index*, and an actual one by its *place* once they are sorted.
    """

    def __init__(self, expected: list[Any], actual: list[Any], sketch: Callable[[Any], Sketch]):
        self._expected = expected
        self._sketches = list(map(sketch, expected))
        ranked = sorted(zip(map(sketch, actual), range(len(actual)), strict=True))
        self._actual = [actual[index] for _, index in ranked]
        self._line = [each for each, _ in ranked]
        self._positions = [each.position for each in self._line]
        self._place_of: dict[int, int] = {}
        self._owner_of: dict[int, int] = {}
        self._free = _Places()

    def first_unpaired(self) -> Asking[int | None]:
        """Pair the items. Return the index of the first that can have no partner, or None."""
        indexes = range(len(self._expected))
        # Most right answers pair off in sorted order.
        in_order = sorted(indexes, key=self._sketches.__getitem__)
        for place, index in enumerate(in_order[: len(self._actual)]):
            if not (yield self._expected[index], self._actual[place]):
                self._join(index, place)
        for index in indexes:
            if index not in self._place_of and not (yield from self._make_room(index)):
                return index
        return None

    def partner(self, index: int) -> Any:
        """Return the actual item that was paired with this expected one."""
        return self._actual[self._place_of[index]]

    def spare(self) -> list[Any]:
        """Return the actual items that have no partner."""
        return [item for place, item in enumerate(self._actual) if place not in self._owner_of]

    def _make_room(self, newcomer: int) -> Asking[bool]:
        """Look for a chain of items, each taking the next one's place, and the last a free one."""
        unseen = _Places()
        wanted_by: dict[int, int] = {}
        queue = [newcomer]
        for index in queue:
            item, sketch = self._expected[index], self._sketches[index]
            start = bisect_left(self._positions, sketch.position - sketch.reach)
            stop = bisect_right(self._positions, sketch.position + sketch.reach)
            likeliest = islice(self._free.between(bisect_left(self._line, sketch[:2]), stop), 1)
            for place in chain(likeliest, self._free.between(start, stop)):
                if not (yield item, self._actual[place]):
                    self._move_along(index, place, wanted_by)
                    return True
            for place in unseen.between(start, stop):
                if place in self._owner_of and not (yield item, self._actual[place]):
                    unseen.remove(place)
                    wanted_by[place] = index
                    queue.append(self._owner_of[place])
        return False

    def _move_along(self, index: int, place: int, wanted_by: dict[int, int]) -> None:
        while (vacated := self._place_of.get(index)) is not None:
            self._join(index, place)
            index, place = wanted_by[vacated], vacated
        self._join(index, place)

    def _join(self, index: int, place: int) -> None:
        self._place_of[index] = place
        self._owner_of[place] = index
        self._free.remove(place)


class _Places:
    """The places 0, 1, 2 and so on, less those removed. A run of those is passed in one step."""

    def __init__(self) -> None:
        self._skip_to: dict[int, int] = {}

    def remove(self, place: int) -> None:
        self._skip_to.setdefault(place, place + 1)

    def between(self, start: int, stop: int) -> Iterator[int]:
        while (start := self._first_from(start)) < stop:
            yield start
            start += 1

    def _first_from(self, place: int) -> int:
        passed = []
        while place in self._skip_to:
            passed.append(place)
            place = self._skip_to[place]
        self._skip_to.update(dict.fromkeys(passed, place))
        return place
