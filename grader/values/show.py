"""Writes values as text that is the same in every run, whatever the hash seed."""

import sys
from collections import Counter, OrderedDict, deque
from collections.abc import Collection, Iterable
from importlib import import_module
from itertools import chain, cycle, repeat
from typing import Any

from msgspec import Struct

from grader.text import shared_length
from grader.values import is_structure, parts_of, value_type

TOO_MANY_DIGITS = "<a number with too many digits to show>"
_CONTEXT = 160
_BRACKETS: dict[type, tuple[str, str]] = {
    list: ("[", "]"),
    tuple: ("(", ")"),
    dict: ("{", "}"),
    set: ("{", "}"),
    frozenset: ("frozenset({", "})"),
    deque: ("deque([", "])"),
    Counter: ("Counter({", "})"),
    OrderedDict: ("OrderedDict({", "})"),
    slice: ("slice(", ")"),
}

Path = tuple[Any, ...]  # keys and indexes


class Marked(Struct, frozen=True):
    """A value as text, split around its first difference from another."""

    before: str
    marked: str = ""
    after: str = ""

    def __str__(self) -> str:
        return self.before + self.marked + self.after


class Verbatim(str):
    """Text that is shown without quotes, in place of a value."""

    def __repr__(self) -> str:
        return str(self)


def show(value: Any, limit: int = 2000) -> str:
    """Write a value as Python would, cut at the limit."""
    text = text_within(value, limit + 1)
    return text if len(text) <= limit else text[:limit] + "…"


def show_alone(value: Any) -> Marked:
    """Write a value for a place of its own in a report: as a table, if its type has one."""
    if (registered := value_type(value)) and registered.table:
        table: Marked = registered.table(value)
        return table
    return Marked(show(value, 400))


def has_table(value: Any) -> bool:
    """Whether a value is shown as a table, as an array or a data frame is."""
    registered = value_type(value)
    return bool(registered and registered.table)


def text_within(value: Any, room: int = sys.maxsize) -> str:
    """Return the first `room` characters of a value's text.

    Of what lies beyond them, only a set's members are read.
    """
    kind = type(value)
    if room <= 0:
        return ""
    if kind not in _BRACKETS or not value:
        return _single_text(value, room)[:room]
    opening, closing = _brackets(value)
    if kind is set or kind is frozenset:
        value = _members_in_order(value, room)
    separators = cycle((": ", ", ")) if isinstance(value, dict) else repeat(", ")
    pieces, left = [opening], room - len(opening)
    for part, separator in zip(_parts(value), separators, strict=False):
        text = text_within(part, left)
        pieces += text, separator
        left -= len(text) + len(separator)
        if left < -len(separator):
            break
    pieces[-1] = closing
    return "".join(pieces)[:room]


def _single_text(value: Any, room: int) -> str:
    if (registered := value_type(value)) and registered.show:
        return registered.show(value, room)
    if is_structure(value):
        return str(import_module("grader.values.structures").structure_text(value, room))
    try:
        return repr(value)
    except (ValueError, OverflowError, NotImplementedError):
        return TOO_MANY_DIGITS


def _brackets(value: Any) -> tuple[str, str]:
    if type(value) is tuple and len(value) == 1:
        return "(", ",)"
    if type(value) is deque and value.maxlen is not None:
        return "deque([", f"], maxlen={value.maxlen})"
    return _BRACKETS[type(value)]


def _parts(value: Any) -> Iterable[Any]:
    if isinstance(value, Counter) and _can_be_sorted(value.values()):
        return chain.from_iterable(value.most_common())
    return parts_of(value)


def _members_in_order(members: Collection[Any], room: int) -> list[Any]:
    if _can_be_sorted(members):
        return sorted(members)
    # Each is written once. Writing it to sort it and again to show it would double at each level.
    texts = sorted(map(text_within, members, repeat(room - 1)))
    return [Verbatim(text) for text in texts[:room]]


def _can_be_sorted(items: Iterable[Any]) -> bool:
    """Whether all are plain numbers, and none is NaN."""
    return all(type(item) in (int, float) and item == item for item in items)


def highlight(
    expected: Any, actual: Any, path: Path, actual_path: Path | None = None
) -> tuple[Marked, Marked]:
    """Write both values, cut around the difference at `path` and never through it."""
    around_expected, expected_part = _cut_out(expected, path)
    around_actual, actual_part = _cut_out(actual, actual_path or path)
    ours = text_within(expected_part)
    theirs = text_within(actual_part, len(ours) + _CONTEXT + 1)
    is_sequence = isinstance(expected_part, str | bytes | list | tuple | deque)
    shared = shared_length(ours, theirs) if is_sequence else 0
    return marked_from(around_expected, ours, shared), marked_from(around_actual, theirs, shared)


def _cut_out(value: Any, path: Path) -> tuple[Any, Any]:
    """Return the value with a hole at `path`, and what was there."""
    if not path:
        return Verbatim("\0"), value
    copy = list(value) if isinstance(value, tuple) else value.copy()
    copy[path[0]], part = _cut_out(value[path[0]], path[1:])
    return tuple(copy) if isinstance(value, tuple) else copy, part


def marked_from(around: Any, part: str, shared: int) -> Marked:
    """Write a value with a hole, and in it this text, marked after its first characters."""
    before, _, after = text_within(around).partition("\0")
    before, part = before + part[:shared], part[shared:]
    if len(before) > _CONTEXT:
        before = "…" + before[-_CONTEXT // 2 :]
    if len(part) > _CONTEXT:
        return Marked(before, part[:_CONTEXT], "…")
    if len(after) > _CONTEXT:
        after = after[:_CONTEXT] + "…"
    return Marked(before, part, after)
