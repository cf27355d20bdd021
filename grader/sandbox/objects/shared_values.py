"""Keeping a list or an array alike in two processes, once some code has given it to a test.

Else `cart.items.append(5)` would change only the test's copy, and no test could show that a method
returns its own list.
"""

from collections.abc import Callable
from typing import Any

from grader.sandbox.objects import SMALL_ARRAY, snapshot, write_back
from grader.sandbox.operations import Operation
from grader.sandbox.operations.shared_values import ExchangeChanges, ShareResult

Changes = dict[int, Any]  # the new values, by their numbers
Perform = Callable[[Operation[Any]], Any]  # has the child do an operation

_MOST_VALUES = 8  # the latest. Each is looked at around every call


class SharedValues:
    """This side's copies of the shared values. Equal snapshots mean that one has not changed."""

    def __init__(self, snapshot: Callable[[Any], object]) -> None:
        self._snapshot = snapshot
        self._values: dict[int, Any] = {}
        self._seen: dict[int, object] = {}

    def __len__(self) -> int:
        return len(self._values)

    def add(self, number: int, value: Any) -> Any:
        """Watch a value, and return the one that has this number, which may be an earlier copy."""
        if number in self._values:
            earlier = self._values.pop(number)
            value = earlier if earlier is value else write_back(earlier, value)
        self._values[number] = value
        self._seen[number] = self._snapshot(value)
        if len(self._values) > _MOST_VALUES:
            oldest = next(iter(self._values))
            del self._values[oldest], self._seen[oldest]
        return value

    def number_of(self, value: Any) -> int:
        """Return this very object's number, or a new number if it has not been added."""
        known = (number for number, each in self._values.items() if each is value)
        return next(known, max(self._values, default=0) + 1)

    def take_changes(self) -> Changes:
        """Return the values that have changed on this side since they were last looked at."""
        before = self._seen
        self._seen = {number: self._snapshot(value) for number, value in self._values.items()}
        changed = [number for number in self._values if self._seen[number] != before[number]]
        return {number: self._values[number] for number in changed}

    def apply(self, changes: Changes) -> None:
        """Make the other side's changes, except to values that have been forgotten here."""
        for number in [number for number in self._values if number in changes]:
            write_back(self._values[number], changes[number])
            self._seen[number] = self._snapshot(self._values[number])


class SharedArrays(SharedValues):
    """The arrays that a check has been given, which it may change, as in `grid.cells[0] = 1`."""

    def __init__(self) -> None:
        super().__init__(snapshot)

    def copy(self) -> "SharedArrays":
        """Return another record of the same arrays."""
        other = SharedArrays()
        other._values, other._seen = dict(self._values), dict(self._seen)
        return other

    def share(self, array: Any, arguments: list[Any], perform: Perform) -> Any:
        """Watch the array that a call has just returned, and return the one that is to be used."""
        if array.size > SMALL_ARRAY or any(array is each for each in arguments):
            return array
        return self.add(perform(ShareResult()), array)

    def send_changes(self, perform: Perform) -> None:
        if changes := self.take_changes():
            self.apply(perform(ExchangeChanges(changes)))

    def fetch_changes(self, perform: Perform) -> None:
        self.apply(perform(ExchangeChanges({})))
