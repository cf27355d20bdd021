"""Objects that stay on their own side of the boundary, and are used by reference.

This module has the rules that both sides share: which special methods one may ask of the other's
objects, and how deep their calls of each other may go.

references         what stands for an object in a message
table              the grader's record of what has crossed
mirrored           the same, with a mirror
proxy              what a check holds in place of a student's object
exposed            what a student's code may do with a check's object
remote_module      what a test holds in place of a module
provided_classes   the classes of which both sides have a copy
provided_state     finding those whose objects must stay where they are
provided_values    the sentinels, counters and logs of which both sides have a copy
provided_tallies   which of those the student's code may change for a check
subclasses         imitating a subclass of a list, a dict or a set
awaiting           awaiting the other side's coroutine
"""

import gc
import math
import operator
import sys
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BytesIO, StringIO
from typing import Any

NESTING_FRAMES = 50  # at most, of our own code and a mock's, for each call within a call


def _method(name: str) -> Callable[..., Any]:
    return lambda target, *args: getattr(type(target), name)(target, *args)


def _call(target: Any, /, *args: Any, **kwargs: Any) -> Any:
    return target(*args, **kwargs)


def _swapped(operation: Callable[..., Any]) -> Callable[..., Any]:
    return lambda target, other: operation(other, target)


def _poll(*args: Any) -> Any:
    from grader.sandbox.objects.awaiting import poll

    return poll(*args)


def _dataclass_fields(target: Any) -> tuple[tuple[str, bool], ...]:
    """Return each field's name and whether `__init__` takes it, or raise an AttributeError."""
    from dataclasses import fields

    if not hasattr(target, "__dataclass_fields__"):
        raise AttributeError("__dataclass_fields__")
    return tuple((field.name, field.init) for field in fields(target))


_ARITHMETIC = [
    *("add", "sub", "mul", "matmul", "truediv", "floordiv", "mod", "pow"),
    *("lshift", "rshift", "and", "or", "xor"),
]
_COMPARISONS = ["eq", "ne", "lt", "le", "gt", "ge"]

# With these an object could answer a check's own question, so only named classes get them.
OPERATORS: dict[str, Callable[..., Any]] = {
    **{
        f"__{name}__": getattr(operator, f"__{name}__")
        for name in [*_ARITHMETIC, *_COMPARISONS, "contains", "neg", "pos", "abs", "invert"]
    },
    **{f"__i{name}__": getattr(operator, f"__i{name}__") for name in _ARITHMETIC},
    **{f"__r{name}__": _swapped(getattr(operator, f"__{name}__")) for name in _ARITHMETIC},
    "__divmod__": divmod,
    "__round__": round,
    "__hash__": hash,
}

# These only give data, which the check then judges for itself.
PROTOCOLS: dict[str, Callable[..., Any]] = {
    "__call__": _call,
    **{f"__{f.__name__}__": f for f in (str, repr, bool, int, float, complex, bytes, reversed)},
    **{f"__{f.__name__}__": f for f in (format, len, iter, next, math.floor, math.ceil)},
    **{f"__{n}__": getattr(operator, n) for n in ("getitem", "setitem", "delitem", "index")},
    **{name: _method(name) for name in ("__enter__", "__exit__")},
    **{name: _method(name) for name in ("__aenter__", "__aexit__", "__aiter__", "__anext__")},
    "__await__": _poll,
}

SPECIAL_METHODS = OPERATORS | PROTOCOLS
QUERIES = {"__dataclass_fields__": _dataclass_fields}  # what else a proxy asks about its object

# Types that a check may pass as values, as in `parse("1", int)`.
PLAIN_TYPES = {
    kind.__name__: kind
    for kind in (bool, int, float, complex, str, bytes, tuple, list, dict, set, frozenset)
}

STREAMS: dict[str, Any] = {"StringIO": StringIO, "BytesIO": BytesIO}
VIEWS = {
    f"{prefix}_{part}": operator.methodcaller(part)
    for prefix in ("dict", "odict")
    for part in ("keys", "values", "items")
}


def dict_behind(value: Any) -> dict[Any, Any] | None:
    """Return the dict of which this is a view, or None if it is no view."""
    if type(value).__module__ != "builtins" or type(value).__name__ not in VIEWS:
        return None
    source: dict[Any, Any] = gc.get_referents(value)[0]
    return source


def viewed(value: Any) -> dict[Any, Any] | None:
    """Return a dict that gives the same view as this one and holds nothing else, or None."""
    if dict_behind(value) is None:
        return None
    kind, _, part = type(value).__name__.partition("_")
    items = (
        dict.fromkeys(value) if part == "keys" else enumerate(value) if part == "values" else value
    )
    return OrderedDict(items) if kind == "odict" else dict(items)


@contextmanager
def room_for_nesting() -> Iterator[None]:
    """Raise the recursion limit by our own frames, which plain Python would not have."""
    sys.setrecursionlimit(sys.getrecursionlimit() + NESTING_FRAMES)
    try:
        yield
    finally:
        sys.setrecursionlimit(sys.getrecursionlimit() - NESTING_FRAMES)
