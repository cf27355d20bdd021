"""Finding the mirrored objects that nothing but the mirror can reach.

Lists and dicts take no weak references. So this works as Python's own collector does: an object
with more references than the entries account for is held from outside, and so is all within it.
"""

import sys
from collections import Counter
from collections.abc import Mapping
from sys import getrefcount

from grader.sandbox.mirror.entries import ContainerEntry, Entry, address_of
from grader.sandbox.mirror.shapes import SHAPES

# What `getrefcount` adds differs between versions of Python.
_MIRRORS_OWN = next(getrefcount(entry.value) for entry in [ContainerEntry(0, [], SHAPES[list])])


def unreachable(entries: Mapping[int, Entry]) -> list[Entry]:
    """Return the entries that can be dropped. They are given by address, and must be settled."""
    inner: dict[int, list[int]] = {}
    times_held: dict[int, int] = {}
    for address, entry in entries.items():
        if addresses := entry.inner_addresses(entries):
            inner[address] = addresses
            for each in addresses:
                times_held[each] = times_held.get(each, 0) + 1
    waiting = [
        address
        for address, entry in entries.items()
        # An entry that holds it has two references: in its value, and in its `seen`.
        if getrefcount(entry.value) > _MIRRORS_OWN + 2 * times_held.get(address, 0)
        or entry.is_pinned
    ]
    if "numpy" in sys.modules:
        waiting += _views_of_held_memory(entries)
    reached = set(waiting)
    while waiting:
        for address in inner.get(waiting.pop(), ()):
            if address not in reached:
                reached.add(address)
                waiting.append(address)
    return [entry for address, entry in entries.items() if address not in reached]


def _views_of_held_memory(entries: Mapping[int, Entry]) -> list[int]:
    """Return the addresses of the views whose memory something else can still read or change."""
    views = {at: entry for at, entry in entries.items() if entry.memory_owner() is not None}
    sharing = Counter(address_of(view.memory_owner()) for view in views.values())
    return [
        address
        for address, view in views.items()
        if getrefcount(view.memory_owner()) > 1 + sharing[address_of(view.memory_owner())]
    ]
