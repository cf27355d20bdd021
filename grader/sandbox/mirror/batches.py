"""Seeing at once that none of many small lists and dicts has changed.

One by one, a test that hands over thousands of records would spend seconds on looking at them.
"""

import gc
from itertools import chain
from operator import is_
from typing import Any

from grader.sandbox.mirror.entries import ENTRY_LOOKS, Entry

SIZE = 128
_MOST_LOOKS = 3 * ENTRY_LOOKS  # a larger container gains little, and would be held twice over


def fits(entry: Entry) -> bool:
    """Whether an entry can join a batch."""
    return type(entry.value) in (list, dict) and entry.looks < _MOST_LOOKS


class Batch:
    """Entries that held what was agreed when the batch was made."""

    def __init__(self, entries: list[Entry]) -> None:
        self.entries = entries
        self._values = [entry.value for entry in entries]
        self._dicts = [value for value in self._values if type(value) is dict]
        self._lengths, self._parts = [*map(len, self._values)], self._present_parts()
        self.looks = 2 * len(entries) + len(self._parts)

    def has_changed(self) -> bool:
        if [*map(len, self._values)] != self._lengths:
            return True
        parts = self._present_parts()
        return len(parts) != len(self._parts) or not all(map(is_, parts, self._parts))

    def _present_parts(self) -> list[Any]:
        # The collector lists every item and value, but may leave out the keys.
        parts = gc.get_referents(*self._values)
        parts += chain.from_iterable(self._dicts)
        return parts
