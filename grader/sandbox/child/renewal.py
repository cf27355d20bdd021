"""Knowing whether a child is still as good as new, and clearing it for another check.

`load/self_contained.py` proves that the student's code leaves no trace. A check could leave one,
or hand that code the means to, so what checks do is watched here.
"""

import gc
import re
import sys
import typing
from collections.abc import Sequence
from types import BuiltinFunctionType, ModuleType
from typing import Any

from grader.sandbox.child.handlers import HANDLERS
from grader.sandbox.child.load.self_contained import is_open_attribute
from grader.values import PROVIDED, wire

_CHANGES = "__setattr__", "__delattr__"


def may_leave_a_trace(operation: str, args: Sequence[Any], value: Any, module: str) -> bool:
    """Return whether an operation, which gave or raised this value, may outlast the module."""
    if operation == "__getattr__":
        if type(value) in wire.SCALARS or type(value) is AttributeError:
            return False
        return not is_open_attribute(args[1]) or _is_a_librarys(value, module)
    if operation in HANDLERS:
        return not HANDLERS[operation][0].from_arguments(*args).leaves_no_trace
    return operation in _CHANGES


def _is_a_librarys(value: Any, module: str) -> bool:
    if isinstance(value, ModuleType):
        return True
    home = getattr(value, "__module__", module) if callable(value) else module
    return home not in (module, PROVIDED, "builtins") and type(value) is not BuiltinFunctionType


def clear_after(module: str) -> None:
    """Free all that the last check's modules held, and have libraries forget what they learnt."""
    for name in module, PROVIDED:
        vars(sys.modules.pop(name)).clear()
    re.purge()
    for clear_cache in vars(typing)["_cleanups"]:  # `Optional[Node]` keeps the class
        clear_cache()
    gc.collect()
