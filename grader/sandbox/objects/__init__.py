"""Objects that stay on their own side of the boundary, and are used by reference.

This module has the rules that both sides share: which special methods one may ask of the other's
objects, and how a change to an argument that crossed as a copy is written back.

references      what stands for an object in a message
table           the grader's record of what has crossed
proxy           what a check holds in place of a student's object
exposed         what a student's code may do with a check's object
remote_module   what a test holds in place of a module
shared_values   keeping a list or an array alike on both sides
"""

import math
import operator
import sys
from collections import deque
from collections.abc import Callable
from io import BytesIO, StringIO
from typing import Any

from grader.errors import GradeError
from grader.values import value_type, wire


def _method(name: str) -> Callable[..., Any]:
    return lambda target, *args: getattr(type(target), name)(target, *args)


def _call(target: Any, /, *args: Any, **kwargs: Any) -> Any:
    return target(*args, **kwargs)


def _swapped(operation: Callable[..., Any]) -> Callable[..., Any]:
    return lambda target, other: operation(other, target)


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
}

SPECIAL_METHODS = OPERATORS | PROTOCOLS

# Types that a check may pass as values, as in `parse("1", int)`.
PLAIN_TYPES = {
    kind.__name__: kind
    for kind in (bool, int, float, complex, str, bytes, tuple, list, dict, set, frozenset)
}

STREAMS: dict[str, Any] = {"StringIO": StringIO, "BytesIO": BytesIO}
VIEWS = {"dict_keys": dict.keys, "dict_values": dict.values, "dict_items": dict.items}
SMALL_ARGUMENT = 10_000  # one that an object keeps is watched up to this many characters
SMALL_ARRAY = 1 << 17  # cells. A larger one is neither kept alike with the student's, nor recorded
_MUTABLE = list, dict, set, bytearray, deque, StringIO, BytesIO


def viewed(value: Any) -> dict[Any, Any] | None:
    """Return a dict that gives the same view as this one and holds nothing else, or None."""
    if type(value).__module__ != "builtins" or (name := type(value).__name__) not in VIEWS:
        return None
    if name == "dict_keys":
        return dict.fromkeys(value)
    return dict(enumerate(value) if name == "dict_values" else value)


def can_change(value: Any) -> bool:
    """Whether a call might change this argument, which crossed as a copy."""
    return type(value) is tuple or isinstance(value, _MUTABLE) or is_changeable_array(value)


def is_changeable_array(value: Any) -> bool:
    """Whether it is an array, a series or a frame."""
    registered = value_type(value)
    return bool(registered and registered.can_change)


def are_equal(argument: Any, theirs: Any) -> bool:
    """Whether an argument equals the other side's copy of it."""
    if "numpy" in sys.modules:
        ours = snapshot(argument)
        if wire.libraries_in(ours):  # for which `==` gives no plain answer
            return wire.pack(ours) == wire.pack(snapshot(theirs))
    try:
        return bool(argument == theirs)
    except GradeError:
        raise
    except Exception:  # the student's own `__eq__` raised, or a signalling NaN did
        return False


def write_back(original: Any, changed: Any) -> Any:
    """Make an argument look like its changed copy, in place where it can be. Returns the result.

    Items that are still there stay the same objects, since the caller may hold them too.
    """
    if isinstance(original, dict) and isinstance(changed, dict):
        items = {key: write_back(original.get(key), item) for key, item in changed.items()}
        original.clear()
        for key, item in items.items():
            original[key] = item
    elif type(original) is not type(changed) or not can_change(original):
        return changed
    elif is_changeable_array(original):
        return _write_back_array(original, changed)
    elif isinstance(original, list):
        original[:] = _keep_identities(original, changed)
    elif isinstance(original, tuple):
        return tuple(map(write_back, original, changed)) + changed[len(original) :]
    elif isinstance(original, (StringIO, BytesIO)):
        original.seek(0)
        original.truncate()
        original.write(changed.getvalue())
        original.seek(changed.tell())
    else:
        original.clear()
        (original.update if isinstance(original, set) else original.extend)(changed)
    return original


def _write_back_array(original: Any, changed: Any) -> Any:
    from grader.values.arrays import np  # loaded by now, and only where there are arrays

    if not isinstance(original, np.ndarray):
        # pandas has no other public way to replace all of a frame.
        type(original).__init__(original, changed)
        original.attrs = changed.attrs
        return original
    fits = original.dtype == changed.dtype and original.size == changed.size
    if not (fits and original.flags.writeable):
        return changed
    if original.shape != changed.shape:
        if type(original) is not np.ndarray or not original.flags.forc:
            return changed
        original.resize(changed.shape, refcheck=False)  # its size stays, and so does its memory
    original[...] = changed
    return original


def _looks(item: Any) -> str:
    """Return text that tells an item from others. A large array's repr leaves most of it out."""
    return str(snapshot(item)) if "numpy" in sys.modules else ascii(item)


def snapshot(value: Any) -> wire.Flat:
    """Return data that changes when the value does. It never asks the other side anything."""
    return wire.flatten(value, lambda thing: wire.Ref((id(thing),)), handles=True)


def _keep_identities(original: list[Any], changed: list[Any]) -> list[Any]:
    """Return the changed list, made of the original's items where they are still in it.

    An item that only moved, as in a sort, is not rewritten to look like its new neighbour.
    """
    spare: dict[str, list[Any]] = {}
    for item in filter(can_change, reversed(original)):
        spare.setdefault(_looks(item), []).append(item)
    if not spare:
        return changed
    moved = [same.pop() if (same := spare.get(_looks(item))) else None for item in changed]
    left = {id(item) for same in spare.values() for item in same}
    for index, item in enumerate(changed):
        if moved[index] is None:
            before = original[index] if len(original) == len(changed) else None
            moved[index] = write_back(before, item) if id(before) in left else item
            left.discard(id(before))
    return moved
