"""Making many calls in one request. A child gets this file, so it imports nothing of ours.

Arguments and results are Python source, so provided objects need no mirror.
"""

import inspect
import sys
from collections.abc import Callable
from enum import Enum
from importlib import import_module
from typing import Any

_LONGEST = 4000  # characters of a result that is still fit for a case
_SCALARS = type(None), bool, int, float, str, bytes


def try_calls(module: str, calls: list[tuple[str, str]]) -> list[tuple[str, str, str]]:
    """Make each call, and return the fields of a `TrialReply` for it."""
    names = {**vars(sys.modules[module]), "set": set, "_gather": lambda *a, **k: (a, k)}
    return [_try_call(names, function, arguments) for function, arguments in calls]


def _try_call(names: dict[str, Any], function: str, arguments: str) -> tuple[str, str, str]:
    args, kwargs = eval(f"_gather({arguments})", names)
    given = [*args, *kwargs.values()]
    before = _source(given)
    home, _, name = function.rpartition(".")
    try:
        result = (getattr(import_module(home), name) if home else names[name])(*args, **kwargs)
    except MemoryError:
        raise
    except (Exception, SystemExit) as error:
        return "raises", " ".join(kind.__name__ for kind in type(error).__mro__), ""
    text, after = _source(result), _source(given)
    if text is None:
        return "unfit", f"a {type(result).__name__} that no case could hold", ""
    return "value", text, "" if after == before else after or "..."


def _source(value: Any) -> str | None:
    try:
        text = source_of(value, _constructor_call)
    except (ValueError, TypeError, AttributeError, RecursionError):
        return None
    return text if len(text) <= _LONGEST else None


def source_of(value: Any, other: Callable[[Any], str] = repr) -> str:
    """Write a value as Python. Sets are sorted, and `other` writes what is not plain data."""
    if type(value) in _SCALARS:
        return repr(value)
    if not isinstance(value, list | tuple | set | frozenset | dict):
        return other(value)
    if len(value) > _LONGEST:
        raise ValueError("it is too long")
    parts = [source_of(part, other) for part in value]
    if isinstance(value, dict):
        items = (source_of(item, other) for item in value.values())
        return "{" + ", ".join(map(": ".join, zip(parts, items, strict=True))) + "}"
    if isinstance(value, list):
        return f"[{', '.join(parts)}]"
    if isinstance(value, tuple):
        return f"({', '.join(parts)}{',' * (len(parts) == 1)})"
    return "{" + ", ".join(sorted(parts)) + "}" if parts else "set()"


def _constructor_call(value: Any) -> str:
    """Write an object as a call of its class, whose parameters must name its attributes."""
    kind = type(value)
    if kind.__module__ == "numpy":
        return source_of(value.item() if value.shape == () else NotImplemented, _constructor_call)
    if kind.__module__ != "provided":
        raise TypeError(kind)
    if isinstance(value, Enum):
        return f"{kind.__name__}.{value.name}"
    parameters = list(inspect.signature(kind).parameters.values())
    while parameters and getattr(value, parameters[-1].name) is parameters[-1].default:
        parameters.pop()
    parts = (source_of(getattr(value, each.name), _constructor_call) for each in parameters)
    return f"{kind.__name__}({', '.join(parts)})"
