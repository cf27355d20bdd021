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

_ANY_FIELD = object()
_LEAST_LENGTH = 5  # that a list may grow to
_MAX_RESIZED_DEPTH = 2  # or lists in lists would grow exponentially
_MAX_PEERS = 100
_EVIDENCE_OF_ORDER = 6  # neighbours in order; fewer may be so by chance


class Variations:
    """Draws inputs by mixing each value with others of its field: its parameter, or its key.

    Numbers stay in their field's range. With a `reach`, that range spans at least so much, and
    single words are respelt too.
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
        for peers in self._seen[field, type(value)], self._seen[_ANY_FIELD, type(value)]:
            if len(peers) < _MAX_PEERS:
                peers.append(value)
        if isinstance(value, dict):
            for key, item in value.items():
                self._note(key, item)
        elif isinstance(value, list | tuple):
            for inner, item in zip(_fields_of_items(field, value), value, strict=True):
                self._note(inner, item)

    def _vary(self, field: object, value: Any, depth: int = 0) -> Any:
        peers = self._seen[field, type(value)]
        if isinstance(value, dict):
            return {key: self._vary(key, item, depth) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(self._items(field, value, depth + 1))
        if self._random.random() > self._rate:
            return value
        if isinstance(value, bool):
            return not value
        if isinstance(value, int | float):
            return self._number(value, peers)
        if isinstance(value, str):
            return self._text(value, peers)
        return self._random.choice(peers)

    def _items(self, field: object, items: Sequence[Any], depth: int) -> list[Any]:
        fields = _fields_of_items(field, items)
        keeps_length = _is_record(items) or depth > _MAX_RESIZED_DEPTH
        places = range(len(items)) if keeps_length else self._places_kept(len(items))
        varied = [self._vary(fields[place], items[place], depth) for place in places]
        peers = self._seen[field, type(items)]
        is_sorted = _are_sorted(peers) and all(isinstance(item, int | float) for item in varied)
        return sorted(varied) if is_sorted else varied

    def _places_kept(self, length: int) -> list[int]:
        if length not in self._places:
            count = self._random.randint(1, max(length, _LEAST_LENGTH)) if length else 0
            self._places[length] = self._random.choices(range(length), k=count)
        return self._places[length]

    def _number(self, number: float, peers: list[float]) -> float:
        if len(set(peers)) == 1:  # perhaps its key is a name, as in {"pears": 3, "plums": 5}
            peers = self._seen[_ANY_FIELD, type(number)]
        low = min(peers)
        high = max(*peers, low + self._reach)
        if isinstance(number, int):
            return self._random.randint(int(low), int(high))
        if self._random.random() < 0.5:
            return self._random.choice(peers)
        return round(self._random.uniform(low, high), 2)

    def _text(self, text: str, peers: list[str]) -> str:
        if len(set(peers)) == 1 and not self._reach:
            return text  # such as a word to look for, which the other texts are written around
        if any(" " in peer for peer in peers):
            words = text.split(" ")
            for _ in range(self._random.randint(1, 3)):
                words = self._mix(words, self._random.choice(peers).split(" "))
            return " ".join(words) or text
        other = self._random.choice(peers)
        if self._reach:
            return "".join(self._mix(list(text), list(other))) or text
        return other

    def _mix(self, ours: list[str], theirs: list[str]) -> list[str]:
        """Return our words or letters, with some dropped, or some of theirs put in."""
        start, end = self._stretch(len(ours))
        first, last = self._stretch(len(theirs))
        return self._random.choice(
            [
                theirs,
                [*theirs, *ours],
                [*ours, *theirs],
                [*ours[:start], *ours[start + 1 :]],
                [*ours[:start], *theirs[first : first + 1], *ours[start + 1 :]],
                [*ours[:start], *theirs[first:last], *ours[start:]],
                [*ours[:start], *theirs[first:last], *ours[end:]],
            ]
        )

    def _stretch(self, length: int) -> list[int]:
        return sorted(self._random.choices(range(length + 1), k=2))


def _is_record(items: Sequence[Any]) -> bool:
    """Return whether each place has a meaning of its own, as in `["pears", 3]`."""
    kinds = {float if type(item) is int else type(item) for item in items if item is not None}
    return isinstance(items, tuple) or len(kinds) > 1


def _fields_of_items(field: object, items: Sequence[Any]) -> list[object]:
    if _is_record(items):
        return [(field, place) for place in range(len(items))]
    return [(field, None)] * len(items)


def _are_sorted(lists: list[Sequence[Any]]) -> bool:
    """Return whether the cases suggest that the function may count on sorted lists."""
    if not all(isinstance(item, int | float) for items in lists for item in items):
        return False
    neighbours = [pair for items in lists for pair in pairwise(items)]
    return len(neighbours) >= _EVIDENCE_OF_ORDER and all(a <= b for a, b in neighbours)
