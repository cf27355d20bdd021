"""The objects that provided.py makes as it is imported. Both sides import this module.

Each side has its own `NIL` or `Link.empty`, and the two must count as one object. Each also has its
own `calls` or `LOG`, which the mirror keeps alike if a check reads it. A *path* names either.
"""

import sys
from collections.abc import Iterator, Sequence
from types import ModuleType
from typing import Any

from grader.sandbox.mirror.entries import ContainerEntry, address_of
from grader.sandbox.mirror.shapes import Parts, Shape
from grader.sandbox.mirror.table import EntryTable
from grader.sandbox.objects.provided_classes import is_provided
from grader.values import PROVIDED

_TALLIES = 1 << 48  # the number of their entry, which no other object will reach


def values_in(module: ModuleType) -> Iterator[tuple[str, Any]]:
    """Yield the path and the value of each name in provided.py, and in its classes."""
    for name, value in [*vars(module).items()]:
        if isinstance(value, type) and is_provided(value):
            members = vars(value).items()
            yield from ((f"{name}.{key}", each) for key, each in members if key[:2] != "__")
        elif str(name)[:2] != "__":
            yield name, value


class ProvidedValues:
    """Finds this side's objects by path, and its paths by object."""

    def __init__(self) -> None:
        self.tallies: Sequence[str] = ()  # the paths of the counters and logs that are mirrored
        self._module: ModuleType | None = None
        self._objects: dict[str, Any] = {}
        self._paths: dict[int, str] = {}  # by address

    def paths(self) -> dict[int, str]:
        """Return the path of each object that both sides have made, by its address."""
        module = sys.modules.get(PROVIDED)
        if module is not None and module is not self._module:
            self._module = module
            self._objects = {
                path: value
                for path, value in values_in(module)
                if type(value) is object
                or is_provided(type(value))
                or (path in self.tallies and not isinstance(value, int | float))
            }
            self._paths = {address_of(value): path for path, value in self._objects.items()}
        return self._paths

    def at(self, path: str) -> Any:
        """Return the object with this path, which may be forged, or None."""
        self.paths()
        return self._objects.get(path)

    def mirror_tallies(self, table: EntryTable, paths: Sequence[str]) -> None:
        """Give a new table the entry that holds the values at these paths, if there are any."""
        if paths != self.tallies:
            self.tallies, self._module = paths, None
        if paths and _TALLIES not in table.by_number:
            entry = ContainerEntry(_TALLIES, self, Shape(_read, self._write, is_ordered=False))
            entry.is_pinned = True
            table.add(entry)

    def carry_over(self, table: EntryTable) -> None:
        """Put each new object in its predecessor's place, once provided.py has run again."""
        earlier = self._objects
        successors = {address_of(old): self.at(path) for path, old in earlier.items()}
        entries = [table.entry_of(each) for each in (*earlier.values(), self)]
        for entry in dict.fromkeys(filter(None, entries)):
            new = successors.get(address_of(entry.value), self)
            if type(new).__qualname__ == type(entry.value).__qualname__:
                table.drop([entry])
                parts = [successors.get(address_of(part), part) for part in entry.seen]
                entry.value, entry.seen = new, ()
                entry.apply(0, 0, parts)
                entry.settle()
                table.add(entry)

    def accepts(self, path: str, value: Any) -> bool:
        """Whether a tally may take the value that the other side has given it."""
        return True

    def _write(self, _: Any, parts: Parts) -> None:
        for path, value in zip(self.tallies, parts, strict=True):
            if self.accepts(path, value):
                setattr(*_place(path), value)


def value_at(path: str) -> Any:
    """Return what a path leads to now."""
    return getattr(*_place(path), None)


def _read(values: ProvidedValues) -> Parts:
    return [*map(value_at, values.tallies)]


def _place(path: str) -> tuple[Any, str]:
    kind, _, name = path.rpartition(".")
    module = sys.modules[PROVIDED]
    return getattr(module, kind) if kind else module, name
