"""One side's mirrored objects, and finding those that have changed or can be dropped."""

from collections.abc import Iterable
from typing import Any

from grader.sandbox.mirror.entries import CROSSING_LOOKS, Entry, address_of
from grader.sandbox.mirror.reachable import unreachable
from grader.sandbox.mirror.views import Blocks

# How much work, for each entry, is worth a search. A child mostly has no more use for a call's
# arguments, so it looks as soon as it has been given them.
_CHILDS_LOOKS, _CHECKS_LOOKS = CROSSING_LOOKS * 2 // 3, CROSSING_LOOKS * 4


class EntryTable:
    """The entries by number and by address, and a count of the work that has gone into them."""

    def __init__(self, is_childs: bool) -> None:
        self.is_childs = is_childs
        self.step = -1 if is_childs else 1
        self.may_drop = True
        self._kept: list[tuple[Entry, Any]] = []
        self._number_after_kept = self.step
        self.reset()

    def keep(self) -> None:
        """Remember the present entries, as they were last agreed."""
        self._kept = [(entry, entry.seen) for entry in self.by_number.values()]
        self._number_after_kept = self.next_number

    def reset(self, to_kept: bool = False) -> None:
        """Forget every entry, or all but those that were kept."""
        self.by_number: dict[int, Entry] = {}
        self.by_address: dict[int, Entry] = {}
        self.blocks = Blocks(self.by_number)
        self.looks = self._looks_at_search = 0
        self.next_number = self._number_after_kept if to_kept else self.step
        for entry, seen in self._kept if to_kept else ():
            entry.agree_on(seen)
            self.add(entry)
            self.blocks.placement(entry.value, entry.number)

    def add(self, entry: Entry) -> None:
        self.by_number[entry.number] = self.by_address[address_of(entry.value)] = entry

    def drop(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            self.by_number.pop(entry.number, None)
            self.by_address.pop(address_of(entry.value), None)

    def entry_of(self, value: Any) -> Entry | None:
        return self.by_address.get(address_of(value))

    def changed(self) -> list[Entry]:
        """Return the entries that have changed on this side."""
        entries = [*self.by_number.values()]
        self.looks += sum([entry.looks for entry in entries])
        return [entry for entry in entries if entry.has_changed()]

    def drop_unreachable(self) -> list[int]:
        """Drop what this side can't reach, if that is worth a search. Return their numbers."""
        count = len(self.by_number)
        worth = _CHILDS_LOOKS * count if self.is_childs else _CHECKS_LOOKS * (count + 100)
        if not (count and self.may_drop) or self.looks - self._looks_at_search < worth:
            return []
        self._looks_at_search = self.looks
        found = unreachable(self.by_address)
        self.drop(found)
        return [entry.number for entry in found]
