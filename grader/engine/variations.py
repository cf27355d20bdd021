"""New arguments for a function, made by mixing those of its cases.

Nothing says which arguments a function must accept. So a variation stays close to what the cases
show: labels stay labels, nothing becomes empty, and lists of one length keep one length.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from random import Random
from typing import Any

Inputs = dict[str, Any]  # by parameter

_LEAST_LENGTH = 5  # that a list may grow to
_EVIDENCE_OF_ORDER = 6  # neighbours in order; fewer may be so by chance


class Variations:
    """A value is varied with the others of its field: the parameter or key that it is under.

    Numbers stay in their field's range, which is widened upwards if it spans less than `reach`.
    """

    def __init__(self, examples: Sequence[Inputs], random: Random, reach: int = 0) -> None:
        self._examples, self._random, self._reach = examples, random, reach
        self._seen: dict[tuple[object, type], list[Any]] = defaultdict(list)
        self._places: dict[int, list[int]] = {}  # in this draw, what lists of each length keep
        self._rate = 0.0  # in this draw, the chance that a text or a number changes
        for example in examples:
            self._note(None, example)

    def draw(self) -> Inputs:
        self._places = {}
        self._rate = self._random.choice([0.2, 0.5, 0.9])
        example = self._random.choice(self._examples)
        return {name: self._vary(name, value) for name, value in example.items()}

    def _note(self, field: object, value: Any) -> None:
        self._seen[field, type(value)].append(value)
        if isinstance(value, dict):
            for key, item in value.items():
                self._note(key, item)
        elif isinstance(value, list | tuple):
            for place, item in enumerate(value):
                self._note(_field_of_item(field, value, place), item)

    def _vary(self, field: object, value: Any) -> Any:
        peers = self._seen[field, type(value)]
        if isinstance(value, dict):
            return {key: self._vary(key, item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(self._items(field, value, peers))
        if self._random.random() > self._rate:
            return value
        if isinstance(value, bool):
            return not value
        if isinstance(value, int | float):
            return self._number(value, peers)
        if isinstance(value, str):
            return self._text(value, peers)
        return self._random.choice(peers)

    def _items(self, field: object, items: Sequence[Any], peers: list[Any]) -> list[Any]:
        places = range(len(items)) if _is_record(items) else self._places_kept(len(items))
        varied = [self._vary(_field_of_item(field, items, at), items[at]) for at in places]
        return sorted(varied) if _are_sorted(peers) else varied

    def _places_kept(self, length: int) -> list[int]:
        if length not in self._places:
            count = self._random.randint(1, max(length, _LEAST_LENGTH)) if length else 0
            self._places[length] = self._random.choices(range(length), k=count)
        return self._places[length]

    def _number(self, number: float, peers: list[float]) -> float:
        low = min(peers)
        high = max(*peers, low + self._reach)
        if isinstance(number, int):
            return self._random.randint(int(low), int(high))
        if self._random.random() < 0.5:
            return self._random.choice(peers)
        return round(self._random.uniform(low, high), 2)

    def _text(self, text: str, peers: list[str]) -> str:
        other = self._random.choice(peers)
        if any(" " in peer for peer in peers):
            return " ".join(self._mix(text.split(" "), other.split(" "))) or text
        if self._reach:
            return "".join(self._mix(list(text), list(other))) or text
        return other

    def _mix(self, ours: list[str], theirs: list[str]) -> list[str]:
        """Our words or letters, with some dropped, or some of theirs put in."""
        start, end = self._stretch(len(ours))
        first, last = self._stretch(len(theirs))
        return self._random.choice(
            [
                theirs,
                [*theirs, *ours],
                [*ours[:start], *ours[start + 1 :]],
                [*ours[:start], *theirs[first : first + 1], *ours[start + 1 :]],
                [*ours[:start], *theirs[first:last], *ours[start:]],
                [*ours[:start], *theirs[first:last], *ours[end:]],
            ]
        )

    def _stretch(self, length: int) -> list[int]:
        return sorted(self._random.choices(range(length + 1), k=2))


def _is_record(items: Sequence[Any]) -> bool:
    """Such as `["pears", 3]`, where each place has a meaning of its own."""
    kinds = {float if type(item) is int else type(item) for item in items if item is not None}
    return isinstance(items, tuple) or len(kinds) > 1


def _field_of_item(field: object, items: Sequence[Any], place: int) -> object:
    return field, place if _is_record(items) else None


def _are_sorted(lists: list[Sequence[Any]]) -> bool:
    """Whether the cases suggest that the function may count on it."""
    if not all(isinstance(item, int | float) for items in lists for item in items):
        return False
    neighbours = [pair for items in lists for pair in pairwise(items)]
    return len(neighbours) >= _EVIDENCE_OF_ORDER and all(a <= b for a, b in neighbours)
