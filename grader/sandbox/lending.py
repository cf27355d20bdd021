"""What a student's code may do with the objects that a check hands it.

Those objects live in the grader, unconfined. So the student may call what was given as a callable,
step through what was given as an iterator, and use the public side of classes that are defined in
the exercise's own files. Nothing leads from there to globals, frames or a library's objects.
"""

import os
import sys
from collections.abc import Iterator
from enum import Enum
from inspect import getattr_static
from pathlib import Path
from types import FunctionType, GeneratorType, MethodType
from typing import Any

from grader.sandbox import wire
from grader.sandbox.operations import PLAIN_TYPES, SPECIAL_METHODS, STREAMS
from grader.sandbox.wire import Ref


class Loans:
    def __init__(self, own_folders: list[Path]) -> None:
        self._own_folders = own_folders
        self.lent: dict[int, Any] = {}
        self._numbers: dict[int, int] = {}
        self._allowed: dict[int, list[str]] = {}

    def export(self, value: Any, given: bool) -> Any:
        """`given` is true for what the check itself passes, not what the student's code reaches."""
        kind = type(value)
        if isinstance(value, type) and value in PLAIN_TYPES.values():
            return Ref(("type", value.__name__))
        if kind in STREAMS.values():
            return Ref(("stream", kind.__name__, value.getvalue(), value.tell()))
        if isinstance(value, type) and issubclass(value, BaseException):
            return Ref(("error class", _lineage(value)))
        if isinstance(value, BaseException):
            args = tuple(a if type(a) in PLAIN_TYPES.values() else str(a) for a in value.args)
            return Ref(("error", self._number(value), _lineage(kind), args))
        if isinstance(value, tuple) and hasattr(kind, "_fields"):
            return Ref(("record", kind.__name__, kind._fields, tuple(value)))
        try:
            return wire.plain(value)
        except wire.WireError:
            methods = self._allowed[id(value)] = self._methods(value, given)
        name = value.__name__ if isinstance(value, FunctionType | MethodType) else kind.__name__
        return Ref(("lent", self._number(value), name, methods))

    def perform(self, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        target, *rest = args
        if operation not in self._allowed.get(id(target), ()):
            raise TypeError(f"{type(target).__name__!r} does not support {operation}")
        if operation == "__getattr__":
            return getattr(target, self._public(target, rest[0], writing=False))
        if operation == "__setattr__":
            return setattr(target, self._public(target, rest[0], writing=True), rest[1])
        if operation == "__call__":
            return target(*rest, **kwargs)
        result = getattr(type(target), operation)(target, *rest)
        if result is NotImplemented and operation not in ("__eq__", "__ne__"):
            raise TypeError(f"{operation} is not supported between these objects")
        return operation == "__ne__" if result is NotImplemented else result

    def _number(self, value: Any) -> int:
        number = self._numbers.setdefault(id(value), len(self.lent))
        self.lent[number] = value
        return number

    def _methods(self, value: Any, given: bool) -> list[str]:
        if id(value) in self._allowed:
            return self._allowed[id(value)]
        kind = type(value)
        own = [base for base in kind.__mro__ if self._is_own(base)]
        methods = [n for base in own for n, v in vars(base).items() if v and n in SPECIAL_METHODS]
        if callable(value) and (given or self._is_own(value)):
            methods.append("__call__")
        if isinstance(value, Iterator) and (given or kind is GeneratorType):
            methods += ["__iter__", "__next__"]
        if own:
            methods += ["__getattr__", "__setattr__"]
        if not methods:
            raise wire.WireError(f"is a library's {kind.__name__} object, which can't cross")
        return methods

    def _public(self, target: Any, name: str, writing: bool) -> str:
        kind = type(target)
        owner = next((base for base in kind.__mro__ if name in vars(base)), None)
        if isinstance(target, Enum) and name in ("name", "value") and not writing:
            return name
        library = owner is not None and not self._is_own(owner)
        method = writing and callable(getattr_static(target, name, None))
        if type(name) is not str or name.startswith("_") or library or method:
            raise AttributeError(f"{kind.__name__!r} object has no public attribute {name!r}")
        # Not by __getattr__, with which a wrapper passes on a library object's methods.
        if not writing:
            getattr_static(target, name)
        return name

    def _is_own(self, thing: Any) -> bool:
        if not isinstance(thing, type | FunctionType | MethodType):
            return False
        file = getattr(sys.modules.get(thing.__module__), "__file__", None) or ""
        return any(file.startswith(f"{folder}{os.sep}") for folder in self._own_folders)

    def forget_since(self, count: int) -> None:
        self.lent = {number: value for number, value in self.lent.items() if number < count}
        self._numbers = {id(value): number for number, value in self.lent.items()}
        self._allowed = {key: self._allowed.get(key, []) for key in self._numbers}


def _lineage(kind: type) -> list[tuple[str, str]]:
    return [(base.__module__, base.__name__) for base in kind.__mro__]
