"""Flattening the values of one message, and writing the update that goes with them."""

from collections.abc import Sequence
from typing import Any

from grader.sandbox.mirror.entries import CROSSING_LOOKS, ContainerEntry, Entry, address_of
from grader.sandbox.mirror.shapes import SHAPES, Parts, container_base
from grader.sandbox.mirror.table import EntryTable
from grader.sandbox.mirror.updates import INSTANCE, NAMED, PLACED, SUBCLASS, Export, Side
from grader.sandbox.mirror.wholes import WholeEntry, is_whole
from grader.values import wire
from grader.values.arrays.numpy_types import flat_scalar
from grader.values.wire import SCALARS, SHARED, Flat

_NEVER_SHARED = {tuple, frozenset, wire.Ref, int}


class UpdateWriter:
    """Gives each new object a number at once, and writes its parts later.

    That takes no recursion, so a chain of objects can be of any length.
    """

    def __init__(self, table: EntryTable, side: Side, export: Export) -> None:
        self._table, self._side, self._export = table, side, export
        self._first, self._paths = table.next_number, side.named_paths()
        self.entries: list[Entry] = []  # the new ones
        self._records: list[Flat] = []  # for each. Only the first `_written` have their parts
        self._written = 0
        self._edits: list[Flat] = []
        self._late: list[int] = []
        self._met_frozenset = False
        self._size = wire.new_size(values=1)

    def write_values(self, values: Sequence[Any]) -> list[Flat]:
        """Return the flat forms of the message's own values."""
        flats = self.flatten_parts(list(values))
        self._write_new()
        return flats

    def write_edits(self, changed: list[Entry], export: Export) -> None:
        """Add to the update what has changed in these entries."""
        self._export = export
        self._edits = [["edit", entry.number, *entry.edit(self)] for entry in changed]
        self._write_new()
        for entry in changed:
            entry.settle()

    def update(self, dropped: list[int]) -> Flat:
        """Return the update as it crosses, or None if there is nothing to tell."""
        if not (self._records or self._edits or dropped):
            return None
        self._table.looks += CROSSING_LOOKS * (len(self._records) + len(self._edits))
        new, edits = ["list", *self._records], ["list", *self._edits]
        return ["update", self._first, new, edits, ["list", *self._late], ["list", *dropped]]

    def flatten_parts(self, parts: Parts) -> list[Flat]:
        """Return the flat form of each part."""
        if len(parts) > wire.MANY and wire.are_flat(parts):
            return parts
        share, handles = self._share, self._table.is_childs
        return [
            part
            if type(part) in SCALARS or (type(part) is int and part.bit_length() < 64)
            else share(part) or wire.flatten(part, self._export, handles, share)
            for part in parts
        ]

    def flatten_whole(self, value: Any) -> Flat:
        """Return the flat form of a copy of the value."""
        return wire.flatten(value, self._export)

    def _write_new(self) -> None:
        while self._written < len(self.entries):
            entry, record = self.entries[self._written], self._records[self._written]
            self._written += 1
            entry.settle()
            self._table.looks += entry.looks
            if type(entry) is ContainerEntry:
                self._met_frozenset = False
                (record[-1] if record[0] in (NAMED, SUBCLASS) else record).extend(
                    self.flatten_parts(entry.seen)
                )
                if self._met_frozenset:
                    self._late.append(entry.number)

    def _share(self, value: Any) -> Flat:
        """Return the flat form of a value that the mirror deals with, or else None."""
        kind: Any = type(value)
        if kind in _NEVER_SHARED:
            self._met_frozenset |= kind is frozenset
            return None
        if known := self._table.by_address.get(address := address_of(value)):
            return [SHARED, known.number]
        if shape := SHAPES.get(kind) or self._side.instance_shape(value):
            record: Flat = [kind.__name__ if kind in SHAPES else INSTANCE + kind.__qualname__]
            if address in self._paths:
                record = [NAMED, self._paths[address], record]
            return self._add(ContainerEntry(self._table.next_number, value, shape), record)
        if base := container_base(kind):
            return self._share_subclass(value, base)
        return self._share_whole(value) if is_whole(value) else flat_scalar(value)

    def _share_subclass(self, value: Any, base: type) -> Flat:
        description = self._side.describe_subclass(value, base)
        if description is None:
            return None
        entry = ContainerEntry(self._table.next_number, value, SHAPES[base])
        if not description:
            return self._add(entry, [base.__name__])
        entry.is_pinned = True  # its methods and its attributes are only here
        return self._add(entry, [SUBCLASS, wire.flatten(description), [base.__name__]])

    def _share_whole(self, value: Any) -> Flat:
        try:
            record = wire.flatten(value, self._export, size=self._size)
        except (wire.NoCopy, MemoryError):
            if not self._table.is_childs:
                raise
            return wire.flatten(self._export(value))  # a handle
        entry = WholeEntry(self._table.next_number, value)
        if placement := self._table.blocks.placement(value, entry.number):
            record = [PLACED, *placement, record]
        return self._add(entry, record)

    def _add(self, entry: Entry, record: Flat) -> Flat:
        table = self._table
        table.add(entry)
        table.next_number += table.step
        self.entries.append(entry)
        self._records.append(record)
        return [SHARED, entry.number]
