"""Making the other side's update here. It may be forged, so it can reach only mirrored objects."""

from collections.abc import Sequence
from typing import Any

from grader.sandbox.mirror.entries import CROSSING_LOOKS, ContainerEntry, Entry
from grader.sandbox.mirror.shapes import BY_TAG, SHAPES
from grader.sandbox.mirror.table import EntryTable
from grader.sandbox.mirror.updates import INSTANCE, NAMED, PLACED, SUBCLASS, Side, Update
from grader.sandbox.mirror.views import Placement
from grader.sandbox.mirror.wholes import WholeEntry, is_whole
from grader.values import wire
from grader.values.wire import SHARED, Flat, Garbled

_Change = tuple[Entry, int, int, Flat]  # what `Entry.apply` takes, but still flat


class UpdateReader:
    """Revives all that one message holds, and weighs it together."""

    def __init__(self, table: EntryTable, side: Side) -> None:
        self._table, self._side = table, side
        self._size = wire.new_size(values=2)  # a result, and a changed argument
        # Named objects that came empty. What this side has put into its own is a change to tell.
        self._left_as_found: set[int] = set()

    def revive(self, flat: Flat) -> Any:
        return wire.revive(flat, self._resolve, self._size)

    def read(self, update: Update, flats: Sequence[Flat]) -> list[Any]:
        """Make an update, and return the values that came with it."""
        table = self._table
        # First every new object, still empty, so that any other can hold it.
        entries, changes = self._add_new(update)
        changes.reverse()  # what an object holds was mostly met after it
        for _, number, start, stop, new in update.edits[1:]:
            table.loosen(number)
            entries.append(table.by_number[number])
            changes.append((entries[-1], start, stop, new))
        late = set(update.late[1:])
        changes.sort(key=lambda change: (change[0].hashes_parts, change[0].number in late))
        for entry, start, stop, new in changes:
            entry.apply(start, stop, self.revive(new))
        for entry in entries:
            if entry.number in self._left_as_found:
                continue
            entry.settle()
            table.looks += CROSSING_LOOKS + entry.looks
        values = [self.revive(flat) for flat in flats]
        table.drop([table.by_number[n] for n in update.dropped[1:] if n in table.by_number])
        return values

    def _add_new(self, update: Update) -> tuple[list[Entry], list[_Change]]:
        table, number = self._table, update.first
        entries: list[Entry] = []
        changes: list[_Change] = []
        for record in update.new[1:]:
            if type(number) is not int or number * table.step >= 0 or number in table.by_number:
                raise Garbled
            entry, parts = self._new_entry(number, record)
            table.add(entry)
            entries.append(entry)
            if parts:
                changes.append((entry, 0, 0, ["list", *parts]))
            number -= table.step
        return entries, changes

    def _new_entry(self, number: int, record: Flat) -> tuple[Entry, list[Flat]]:
        """Return the entry of a new object, and the flat parts with which to fill it."""
        tag = record[0]
        if base := BY_TAG.get(tag):
            return ContainerEntry(number, base(), SHAPES[base]), record[1:]
        if tag.startswith(INSTANCE):
            instance, shape = self._side.new_instance(tag.removeprefix(INSTANCE))
            return ContainerEntry(number, instance, shape), record[1:]
        if tag == NAMED:
            return self._named_entry(number, *record[1:])
        if tag == SUBCLASS:
            _, description, (tag, *parts) = record
            imitation = self._side.imitate_subclass(BY_TAG[tag], wire.revive(description))
            return ContainerEntry(number, imitation, SHAPES[BY_TAG[tag]]), parts
        return WholeEntry(number, self._new_whole(number, record)), []

    def _named_entry(self, number: int, path: str, record: Flat) -> tuple[Entry, list[Flat]]:
        entry, parts = self._new_entry(number, record)
        own = self._side.named_object(path, entry.value, parts)
        if own is None or self._table.entry_of(own[0]):
            return entry, parts
        if not parts:
            self._left_as_found.add(number)
        return ContainerEntry(number, *own), parts

    def _new_whole(self, number: int, record: Flat) -> Any:
        is_placed = record[0] == PLACED
        value = wire.revive(record[-1] if is_placed else record, self._side.resolve, self._size)
        if not is_whole(value):
            raise Garbled
        if is_placed:
            return self._table.blocks.place(value, Placement(*record[1:-1]), number, self._size)
        self._table.blocks.note(value, number)
        return value

    def _resolve(self, name: str, *fields: Any) -> Any:
        if name == SHARED:
            return self._table.by_number[fields[0]].value
        return self._side.resolve(name, *fields)
