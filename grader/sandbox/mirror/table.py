"""One side's mirrored objects, and finding those that have changed or can be dropped."""

from collections.abc import Iterable
from typing import Any

from grader.sandbox.mirror import batches
from grader.sandbox.mirror.entries import CROSSING_LOOKS, Entry, address_of
from grader.sandbox.mirror.reachable import unreachable
from grader.sandbox.mirror.views import Blocks

# How much work, for each entry, is worth a search. A child mostly has no more use for a call's
# arguments, so it looks as soon as it has been given them.
_CHILDS_LOOKS, _CHECKS_LOOKS = CROSSING_LOOKS * 2 // 3, CROSSING_LOOKS * 4
_MOST_PATIENCE = 8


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
        self._loose: dict[int, Entry] = {}  # by number: those in no batch
        self._batches: dict[int, batches.Batch] = {}  # by the number of their first entry
        self._batch_of: dict[int, int] = {}
        self._patience = 1  # it doubles after each search that finds nothing
        self.blocks = Blocks(self.by_number)
        self.looks = self._looks_at_search = 0
        self.next_number = self._number_after_kept if to_kept else self.step
        for entry, seen in self._kept if to_kept else ():
            entry.agree_on(seen)
            self.add(entry)
            self.blocks.placement(entry.value, entry.number)

    def add(self, entry: Entry) -> None:
        self.by_number[entry.number] = self.by_address[address_of(entry.value)] = entry
        self._loose[entry.number] = entry

    def drop(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            self.loosen(entry.number)
            self._loose.pop(entry.number, None)
            self.by_number.pop(entry.number, None)
            self.by_address.pop(address_of(entry.value), None)

    def entry_of(self, value: Any) -> Entry | None:
        return self.by_address.get(address_of(value))

    def changed(self) -> list[Entry]:
        """Return the entries that have changed on this side."""
        for number, batch in [*self._batches.items()]:
            self.looks += batch.looks
            if batch.has_changed():
                self.loosen(number)
        entries = [*self._loose.values()]
        self.looks += sum([entry.looks for entry in entries])
        changed = [entry for entry in entries if entry.has_changed()]
        if len(entries) - len(changed) >= batches.SIZE:
            self._batch(entries, {*changed})
        return changed

    def loosen(self, number: int) -> None:
        """Break up the batch of an entry, whose agreed parts are about to change."""
        if number in self._batch_of:
            for entry in self._batches.pop(self._batch_of[number]).entries:
                self._loose[entry.number] = entry
                del self._batch_of[entry.number]

    def _batch(self, entries: list[Entry], changed: set[Entry]) -> None:
        fitting = [entry for entry in entries if batches.fits(entry) and entry not in changed]
        for start in range(0, len(fitting) - batches.SIZE // 4, batches.SIZE):
            members = fitting[start : start + batches.SIZE]
            self._batches[members[0].number] = batches.Batch(members)
            for entry in members:
                self._batch_of[entry.number] = members[0].number
                del self._loose[entry.number]

    def drop_unreachable(self) -> list[int]:
        """Drop what this side can't reach, if that is worth a search. Return their numbers."""
        count = len(self.by_number)
        worth = _CHILDS_LOOKS * count if self.is_childs else _CHECKS_LOOKS * (count + 100)
        is_due = self.looks - self._looks_at_search >= worth * self._patience
        if not (count and self.may_drop and is_due):
            return []
        self._looks_at_search = self.looks
        for number in [*self._batches]:  # their references would be counted
            self.loosen(number)
        found = unreachable(self.by_address)
        self._patience = 1 if found else min(2 * self._patience, _MOST_PATIENCE)
        self.drop(found)
        return [entry.number for entry in found]
