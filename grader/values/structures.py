"""Objects of the classes in provided.py, such as nodes and trees: showing and comparing them."""

import inspect
import sys
from contextlib import suppress
from itertools import groupby
from types import MemberDescriptorType
from typing import Any

from grader.text import shared_length
from grader.values import PROVIDED
from grader.values.show import Marked, Path, Verbatim, marked_from, show, text_within

_MOST_CHARACTERS = 5000
_MOST_LEVELS = 30
_LEVELS_ABOVE_DIFFERENCE = 6
_open: list[Any] = []  # the objects that are being written, outermost first


class Attribute(str):
    """A step in the path to a difference, which leads to an attribute and not to an item."""


def attributes_of(instance: Any) -> dict[str, Any]:
    """Return what an object holds, in its `__dict__` or in its slots."""
    members = [item for base in type(instance).__mro__[::-1] for item in vars(base).items()]
    slots = [name for name, each in members if type(each) is MemberDescriptorType]
    found = {name: getattr(instance, name) for name in slots if hasattr(instance, name)}
    return found | getattr(instance, "__dict__", {})


def compared_attributes(instance: Any) -> dict[str, Any]:
    """Return an object's attributes, but for those that its dataclass leaves out of `==`."""
    fields = getattr(type(instance), "__dataclass_fields__", {})
    attributes = attributes_of(instance).items()
    return {name: each for name, each in attributes if name not in fields or fields[name].compare}


def structure_text(instance: Any, room: int) -> str:
    """Write an object and all that it holds. A cycle is `...`, as in Python."""
    if any(instance is each for each in _open):
        return "..."
    if len(_open) >= _MOST_LEVELS:
        return "…"
    _open.append(instance)
    try:
        return instance_text(type(instance).__qualname__, attributes_of(instance), room)
    finally:
        _open.pop()


def instance_text(name: str, attributes: dict[str, Any], room: int = _MOST_CHARACTERS) -> str:
    """Write an object as `Tree(1, Tree(2))` or, if that would leave something out, with names."""
    defaults, room = _parameters(name), min(room, _MOST_CHARACTERS) - len(name)
    is_call = defaults.keys() == attributes.keys()
    texts = {}
    for key in defaults if is_call else attributes:
        texts[key] = text_within(attributes[key], room) or "…"
        room -= len(texts[key])
    if not is_call:
        return f"{name}({', '.join(f'{key}={text}' for key, text in texts.items())})"
    while texts and (last := next(reversed(texts))) and texts[last] == defaults[last]:
        del texts[last]
    return f"{name}({', '.join(texts.values())})"


def path_text(path: Path) -> str:
    """Write the way to a difference, such as `.left.rest (12 times).value`."""
    words = []
    for step, run in groupby(path, lambda step: (type(step) is Attribute, step)):
        word = f".{step[1]}" if step[0] else f"[{show(step[1], 40)}]"
        times = len(list(run))
        words.append(f"{word} ({times:,} times)" if times > 3 else word * times)
    return "".join(words if len(words) <= 12 else [*words[:6], " … ", *words[-6:]])


def highlight_structures(
    expected: Any, actual: Any, path: Path, actual_path: Path
) -> tuple[Marked, Marked]:
    """Write both values, marked from where they differ. Of a deep one, only that part is shown."""
    skipped = max(0, len(path) - _LEVELS_ABOVE_DIFFERENCE)
    ours, theirs = (
        show(_follow(value, steps[:skipped]), _MOST_CHARACTERS)
        for value, steps in ((expected, path), (actual, actual_path))
    )
    around, shared = Verbatim("…\0…" if skipped else "\0"), shared_length(ours, theirs)
    while shared and (ours[shared - 1].isalnum() or ours[shared - 1] in "._'"):
        shared -= 1  # back to the start of the value
    return marked_from(around, ours, shared), marked_from(around, theirs, shared)


def _follow(value: Any, path: Path) -> Any:
    for step in path:
        value = getattr(value, step, None) if type(step) is Attribute else value[step]
    return value


def _parameters(name: str) -> dict[str, str | None]:
    """Return the parameters that a provided class takes by position, each with its default."""
    with suppress(KeyError, TypeError, ValueError):
        parameters = inspect.signature(vars(sys.modules[PROVIDED])[name]).parameters
        return {
            key: None if each.default is each.empty else repr(each.default)
            for key, each in parameters.items()
            if each.kind <= each.POSITIONAL_OR_KEYWORD
        }
    return {}
