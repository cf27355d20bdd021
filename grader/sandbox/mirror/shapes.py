"""How each type of container is taken apart, and filled again in place.

Only the built-in type's own methods are used, so a subclass's overrides never run.
"""

from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from itertools import chain
from operator import is_
from typing import Any, NamedTuple

from grader.values.wire import spread

Parts = list[Any]  # each key of a mapping is followed by its value


class Shape(NamedTuple):
    """The way to read and write the parts of one type of object."""

    parts: Callable[[Any], Parts]
    fill: Callable[[Any, Parts], None]
    hashes_parts: bool = False  # so they must be complete before it is filled
    is_ordered: bool = True  # alike on both sides, so that a change can be told by its position


_each_of = chain.from_iterable


def _dict_parts(mapping: Any) -> Parts:
    return [*_each_of(dict.items(mapping))]


def _fill_dict(mapping: Any, parts: Parts) -> None:
    keys, length = spread(parts[::2]), dict.__len__(mapping)
    # Where keys are only added it is not emptied, since a loop may be running over it.
    if length and (length > len(keys) or not all(map(is_, dict.keys(mapping), keys))):
        dict.clear(mapping)
    dict.update(mapping, zip(keys, parts[1::2], strict=True))


def _fill_defaultdict(mapping: Any, parts: Parts) -> None:
    _FACTORY.__set__(mapping, parts[0])
    _fill_dict(mapping, parts[1:])


def _ordered_parts(mapping: Any) -> Parts:
    return [*_each_of(OrderedDict.items(mapping))]


def _fill_ordered(mapping: Any, parts: Parts) -> None:
    keys = spread(parts[::2])
    if dict.__len__(mapping) > len(keys) or not all(map(is_, OrderedDict.keys(mapping), keys)):
        OrderedDict.clear(mapping)
    for key, value in zip(keys, parts[1::2], strict=True):
        OrderedDict.__setitem__(mapping, key, value)


def _fill_set(members: Any, parts: Parts) -> None:
    set.clear(members)
    set.update(members, spread(parts))


_FACTORY = vars(defaultdict)["default_factory"]
_DICT = Shape(_dict_parts, _fill_dict, hashes_parts=True)

# A subclass stands before its base.
SHAPES: dict[type, Shape] = {
    list: Shape(list.copy, lambda items, parts: list.__setitem__(items, slice(None), parts)),
    defaultdict: Shape(
        lambda mapping: [_FACTORY.__get__(mapping), *_dict_parts(mapping)],
        _fill_defaultdict,
        hashes_parts=True,
    ),
    Counter: _DICT,
    OrderedDict: Shape(_ordered_parts, _fill_ordered, hashes_parts=True),
    dict: _DICT,
    set: Shape(
        lambda members: [*set.__iter__(members)], _fill_set, hashes_parts=True, is_ordered=False
    ),
    deque: Shape(
        lambda items: [items.maxlen, *deque.__iter__(items)],
        lambda items, parts: deque.__init__(items, parts[1:], parts[0]),
    ),
}
BY_TAG = {kind.__name__: kind for kind in SHAPES}


def container_base(kind: type) -> type | None:
    """Return the type in SHAPES that a class inherits from, if any."""
    return next((base for base in SHAPES if type.__subclasscheck__(base, kind)), None)
