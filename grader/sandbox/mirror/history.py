"""What the mirrored objects held at an earlier call, so that a failure can show its arguments.

It follows the updates in both directions, and never touches the objects themselves.
"""

from collections.abc import Iterator
from typing import Any

from grader.sandbox.mirror.shapes import BY_TAG
from grader.sandbox.mirror.updates import INSTANCE, NAMED, PLACED, SUBCLASS, Update
from grader.sandbox.objects import references as refs
from grader.values import wire
from grader.values.arrays.numpy_types import SCALAR
from grader.values.wire import SHARED, Flat

_MOST_PARTS = 2_000_000
_MOST_LEVELS = wire.MAX_DEPTH - 20  # with room for what a handle holds
_INSTANCE_LEVELS = 6  # that an instance counts as. So about 30 of a chain are written out
_CUT = wire.flatten(refs.write_reference(refs.Omitted("…")))
_CYCLE = wire.flatten(refs.write_reference(refs.Omitted("...")))


class Moment:
    """The record of each object at one time. A record is replaced, and never changed."""

    def __init__(self, records: dict[int, Flat], edits: int) -> None:
        self.records = records
        self._edits = edits  # how many there have been so far

    def unfold(self, flat: Flat) -> Flat:
        """Return a flat value with its mirrored parts written out, as a case would have got it."""
        return _Unfolding(self.records).unfold(flat, 0)

    def has_changed_in(self, later: "Moment", flat: Flat) -> bool:
        """Whether a value, or anything in it, no longer equals what it was."""
        return later._edits != self._edits and any(
            not wire.are_alike(self.unfold([SHARED, number]), later.unfold([SHARED, number]))
            for number in self._reached_from(flat)
            if later.records.get(number, self.records[number]) is not self.records[number]
        )

    def _reached_from(self, flat: Flat) -> Iterator[int]:
        waiting, seen = [flat], set[int]()
        while waiting:
            node = waiting.pop()
            if node[0] != SHARED:
                waiting += [part for part in node if type(part) is list]
            elif node[1] not in seen and node[1] in self.records:
                seen.add(node[1])
                waiting.append(self.records[node[1]])
                yield node[1]


class MirrorHistory:
    """The present record of each mirrored object."""

    def __init__(self, earlier: Moment | None = None) -> None:
        self._records = dict(earlier.records) if earlier else {}
        self._dropped: list[int] = []
        self._edits = 0
        self._now: Moment | None = None

    def follow(self, flat: Flat) -> None:
        """Take in an update that a mirror has written, or has accepted."""
        update, records = Update(*flat), self._records
        for number in self._dropped:  # only now, since their last update's message held them
            records.pop(number, None)
        step = 1 if update.first > 0 else -1
        for index, record in enumerate(update.new[1:]):
            is_wrapped = record[0] in (NAMED, PLACED, SUBCLASS)
            records[update.first + step * index] = record[-1] if is_wrapped else record
        for _, number, start, stop, new in update.edits[1:]:
            tag, *parts = records.get(number, ["list"])
            is_whole = tag not in BY_TAG and not tag.startswith(INSTANCE)
            records[number] = new if is_whole else [tag, *parts[:start], *new[1:], *parts[stop:]]
        self._edits += len(update.edits) - 1
        self._dropped, self._now = update.dropped[1:], None

    def now(self) -> Moment:
        self._now = self._now or Moment(dict(self._records), self._edits)
        return self._now


class _Unfolding:
    """Writes out one value. It cuts cycles, and what is too deep or too large to be revived."""

    def __init__(self, records: dict[int, Flat]) -> None:
        self._records = records
        self._open: set[int] = set()  # those that are being written
        self._instances: set[int] = set()
        self._room = _MOST_PARTS

    def unfold(self, flat: Flat, level: int) -> Flat:
        if type(flat) is not list:
            return flat
        if flat[0] == SCALAR:
            return flat[-1]
        if flat[0] == SHARED:
            return self._object(flat[1], level)
        self._room -= len(flat)
        return [self.unfold(part, level + 1) if type(part) is list else part for part in flat]

    def _object(self, number: int, level: int) -> Flat:
        if number in self._open:
            return _CYCLE
        if number not in self._records or level > _MOST_LEVELS or self._room < 0:
            return _CUT
        tag, *parts = self._records[number]
        record: list[Any] = ["dict", *parts[1:]] if tag == "defaultdict" else [tag, *parts]
        if tag.startswith(INSTANCE):
            level += _INSTANCE_LEVELS - 1
            # A graph has many ways to each node, so its parts are written only the first time.
            if number in self._instances:
                parts = [part if type(part) is not list else _CYCLE for part in parts]
            self._instances.add(number)
            record = ["Ref", refs.ShownInstance.__name__, tag[len(INSTANCE) :], ["list", *parts]]
        self._open.add(number)
        unfolded = self.unfold(record, level)
        self._open.remove(number)
        return unfolded
