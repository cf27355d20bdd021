"""Placing values on a line, so that those which may match are found by sorting."""

import cmath
from math import fsum, hypot, inf
from typing import Any, NamedTuple
from zlib import crc32

from grader.values import SEQUENCES, SETS
from grader.values.numbers import NUMBERS, widest_margin
from grader.values.show import show

_ROUNDING = 1e-13  # of a position, after as many sums as a value can have levels
_MAX_WEIGHT = 1.5
_FARTHEST = 1e200  # so that no sum overflows


class Sketch(NamedTuple):
    """Where a value lies on the line. Whatever matches it lies within its reach."""

    position: float  # a weighted sum of the numbers in the value, and of its texts' hashes
    identity: int  # the same for a value and its exact copy
    reach: float


class Sketcher:
    """Sketches the parts of two values. They must outlive it, since it knows them by `id`."""

    def __init__(self, tolerance: float | None) -> None:
        self._tolerance = tolerance
        self._known: dict[int, Sketch] = {}  # or each level would sketch all those below it

    def sketch(self, value: Any) -> Sketch:
        if isinstance(value, NUMBERS):
            return self._of_number(value)
        if isinstance(value, SEQUENCES):
            parts = list(map(self.sketch, value))
            return _sum([_weighted(part, index) for index, part in enumerate(parts)])
        if not isinstance(value, (dict, *SETS)):
            return _of_other(value)
        if id(value) not in self._known:
            parts = [_ranked(list(map(self.sketch, value)))]
            if isinstance(value, dict):
                for key, item in value.items():
                    label = _checksum(key) if isinstance(key, str) else 0
                    parts.append(_weighted(self.sketch(item), label))
            self._known[id(value)] = _sum(parts)
        return self._known[id(value)]

    def _of_number(self, number: Any) -> Sketch:
        try:
            point = complex(number)
        except (OverflowError, ValueError):
            point = complex(inf)
        if not cmath.isfinite(point):
            return Sketch(0, _checksum(show(number, 100)), self._tolerance or 0)
        # The imaginary part counts for little, so that the reach need hardly pass the tolerance.
        position = max(-_FARTHEST, min(point.real + point.imag / 1000, _FARTHEST))
        margin = widest_margin(point) if self._tolerance is None else self._tolerance
        size = hypot(point.real, point.imag) + margin
        return Sketch(position, hash(number), margin * (1 + 1e-6) + _ROUNDING * size)


def _of_other(value: Any) -> Sketch:
    if not isinstance(value, str):
        # Equal values may be written differently, as one moment is in two time zones.
        return Sketch(0, _checksum(show(value)), 0)
    identity = _checksum(value)
    position = identity / 4096
    return Sketch(position, identity, _ROUNDING * position)


def _weighted(part: Sketch, label: int) -> Sketch:
    """Scale a part's sketch, so that it counts differently at each index or under each key."""
    weight = _weight(label)
    return Sketch(weight * part.position, hash((part.identity, label)), weight * part.reach)


def _ranked(members: list[Sketch]) -> Sketch:
    """Sketch a set from its members, weighted by rank so that {1, 4} and {2, 3} lie apart.

    Members that move may change ranks, but no rank moves farther than the farthest member does.
    """
    reach = max((member.reach for member in members), default=0)
    positions = sorted(member.position for member in members)
    weighted = fsum(_weight(rank) * position for rank, position in enumerate(positions))
    return Sketch(weighted / max(len(members), 1), _identity(members), _MAX_WEIGHT * reach)


def _weight(label: int) -> float:
    return _MAX_WEIGHT - crc32(b"%d" % label) / 2**32


def _identity(parts: list[Sketch]) -> int:
    return hash(tuple(sorted(part.identity for part in parts)))


def _sum(parts: list[Sketch]) -> Sketch:
    """Add sketches up. The result is the same in whatever order they come."""
    return Sketch(
        position=fsum(part.position for part in parts),
        identity=_identity(parts),
        reach=sum(part.reach for part in parts),
    )


def _checksum(text: str) -> int:
    """Hash a text alike in every run, unlike `hash`, so that the same item is reported."""
    return crc32(text.encode("utf-8", "surrogatepass"))
