"""A student's value as short text. None of their code runs for it, not even a `__repr__`."""

from collections import deque
from collections.abc import Iterator
from itertools import islice
from types import BuiltinFunctionType, FunctionType, MethodType
from typing import Any

FUNCTIONS = FunctionType, BuiltinFunctionType, MethodType

_ROOM = 60
_BRACKETS: dict[Any, tuple[str, str]] = {
    list: ("[", "]"),
    tuple: ("(", ")"),
    dict: ("{", "}"),
    set: ("{", "}"),
    frozenset: ("{", "}"),
    deque: ("deque([", "])"),
}
_SINGLE = bool, int, float, complex, range, type(None)
_SIZED = *_BRACKETS, str, bytes
_SORTED_MEMBERS = 100


def base_of(value: Any, bases: tuple[type, ...]) -> Any:
    """Return the first of `bases` that the value is an instance of, or None.

    `isinstance` would ask for `__class__`, which could run the student's code.
    """
    return next((base for base in bases if issubclass(type(value), base)), None)


def length_of(value: Any) -> int | None:
    """Return the length of a built-in container or text, or None for anything else."""
    base = base_of(value, _SIZED)
    return base.__len__(value) if base else None


def safe_repr(value: Any) -> str:
    """Return a value as short text. One that is cut gets its length, so it can be seen to grow."""
    text = _text(value, _ROOM + 1)
    if len(text) <= _ROOM:
        return text
    length = length_of(value)
    return f"{text[:_ROOM]}…" + ("" if length is None else f" (length {length})")


def _text(value: Any, room: int) -> str:
    if base := base_of(value, (str, bytes)):
        return repr(base.__getitem__(value, slice(room)))
    if type(value) is int and value.bit_length() > 4000:
        return "<a huge number>"
    if base := base_of(value, _SINGLE):
        return str(base.__repr__(value))
    if base := base_of(value, tuple(_BRACKETS)):
        return _container(value, base, room)
    if type(value) in FUNCTIONS:
        return f"<function {getattr(value, '__name__', '')}>"
    return f"<{type(value).__name__} object>"


def _container(value: Any, base: Any, room: int) -> str:
    opening, closing = _BRACKETS[base]
    if base in (set, frozenset) and not length_of(value):
        return "set()"
    if base is tuple and length_of(value) == 1:
        closing = ",)"
    if room <= 0:
        return opening
    parts = []
    for part in _parts(value, base, room - len(opening)):
        parts.append(part)
        room -= len(part) + len(", ")
        if room < -len(", "):
            break
    return opening + ", ".join(parts) + closing


def _parts(value: Any, base: Any, room: int) -> Iterator[str]:
    if base is dict:
        for key, item in dict.items(value):
            label = f"{_text(key, room)}: "
            yield label + _text(item, room - len(label))
    elif base in (set, frozenset):  # sorted, since their order differs between machines
        members = islice(base.__iter__(value), _SORTED_MEMBERS)
        yield from sorted(_text(member, room) for member in members)
    else:
        yield from (_text(item, room) for item in base.__iter__(value))
