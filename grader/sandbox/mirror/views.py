"""Arrays that share memory, such as a slice and the array that it was cut from.

Each crosses with only its own cells, and with its place in that memory. The other side lays it out
in the same place of a block of zeros. So views overlap there as they do here, and yet the rest of
a test's array, which may hold the answers, stays behind.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from grader.sandbox.mirror.entries import Entry, address_of
from grader.values import type_name, wire
from grader.values.arrays import np


class Placement(NamedTuple):
    """Where an array lies in its block of memory. All sizes are in cells."""

    beside: int  # the number of an earlier array in the same block, or 0
    block: int
    offset: int
    strides: list[Any]  # a flat tuple


def is_plain_array(value: Any) -> bool:
    """Whether it is an array whose cells are all in its own bytes, rather than objects."""
    kind: Any = type(value)
    return type_name(kind) == "numpy.ndarray" and not value.dtype.hasobject


def writable(array: Any) -> Any:
    """Return a view through which an array can be changed, even if it is itself read-only."""
    if array.flags.writeable:
        return array
    block = _block_of(array)
    if block is None or not block.flags.writeable:
        return array.copy()  # nothing can change it, so the change is lost as it should be
    return _view(block, array.shape, *_position(array, block))


class Blocks:
    """The blocks of memory in which mirrored arrays lie."""

    def __init__(self, entries: Mapping[int, Entry]) -> None:
        self._entries = entries
        self._numbers: dict[int, list[int]] = {}  # of the arrays, by their block's address
        self._made_here: set[int] = set()  # the arrays whose blocks hold only what has crossed

    def placement(self, array: Any, number: int) -> Placement | None:
        """Return where an array that is about to cross lies, unless a plain copy will do."""
        block = _block_of(array) if is_plain_array(array) and array.size else None
        if block is None:
            return None
        others = self._arrays_in(block)
        beside = others[-1] if others else 0
        others.append(number)
        if beside in self._made_here:
            self._made_here.add(number)
        if array is block and not beside:
            return None
        offset, strides = _position(array, block)
        return Placement(beside, block.size, offset, ["tuple", *strides])

    def place(self, copy: Any, placement: Placement, number: int, size: list[int]) -> Any:
        """Return a view that holds what this copy does. `placement` may be forged."""
        if not is_plain_array(copy):
            raise wire.Garbled
        earlier = self._entries.get(placement.beside)
        block = _block_of(earlier.value) if earlier else None
        if block is None or (block.dtype, block.size) != (copy.dtype, placement.block):
            size[1] += placement.block * copy.itemsize
            wire.refuse_heavy(size[1])
            block, earlier = np.zeros(placement.block, copy.dtype), None
        offset, strides = placement.offset, placement.strides[1:]
        if not all(abs(step) <= block.size for step in (offset, *strides)):
            raise wire.Garbled
        view = _view(block, copy.shape, offset, strides)
        if earlier is None or earlier.number in self._made_here:
            self._made_here.add(number)
        elif not self._has_crossed(view, block):
            return copy  # the student's code must not read or write the rest of a test's array
        writable(view)[...] = copy
        view.flags.writeable &= copy.flags.writeable
        self._arrays_in(block).append(number)
        return view

    def note(self, array: Any, number: int) -> None:
        """Record an array that has arrived as a plain copy."""
        if is_plain_array(array) and array.base is None:
            self._numbers[address_of(array)] = [number]
            self._made_here.add(number)

    def _arrays_in(self, block: Any) -> list[int]:
        """Return the numbers of the arrays in a block. The last one, at least, is still there."""
        numbers = self._numbers.setdefault(address_of(block), [])
        while numbers and not self._lies_in(numbers[-1], block):
            numbers.pop()
        return numbers

    def _lies_in(self, number: int, block: Any) -> bool:
        entry = self._entries.get(number)
        return bool(entry and is_plain_array(entry.value) and _block_of(entry.value) is block)

    def _has_crossed(self, view: Any, block: Any) -> bool:
        """Whether each cell of a view is in some array that the other side was given."""
        crossed = np.zeros(block.size, bool)
        for number in self._arrays_in(block):
            if self._lies_in(number, block):
                array = self._entries[number].value
                if array.size == block.size and array.flags.forc:
                    return True
                _view(crossed, array.shape, *_position(array, block))[...] = True
        return bool(_view(crossed, view.shape, *_position(view, block)).all())


def _block_of(array: Any) -> Any:
    """Return the array that owns this one's memory, or None if their cells don't line up."""
    block = array if array.base is None else array.base
    if not (is_plain_array(block) and block.dtype == array.dtype and block.flags.forc):
        return None
    steps = _start_of(array) - _start_of(block), *array.strides
    if block.nbytes > wire.MAX_WEIGHT or not array.itemsize:
        return None
    return None if any(step % array.itemsize for step in steps) else block


def _start_of(array: Any) -> int:
    return int(array.__array_interface__["data"][0])


def _position(array: Any, block: Any) -> tuple[int, list[int]]:
    cell = array.itemsize
    pairs = zip(array.strides, array.shape, strict=True)
    strides = [stride // cell if length > 1 else 0 for stride, length in pairs]
    return (_start_of(array) - _start_of(block)) // cell, strides


def _view(block: Any, shape: Any, offset: int, strides: list[int]) -> Any:
    """Return a view of a block. NumPy refuses one that would reach outside it."""
    cell = block.itemsize
    return np.ndarray(shape, block.dtype, block, offset * cell, [step * cell for step in strides])
