"""What a student's code may do with the objects that a check hands it.

Those objects live beside the answers. So the student may call what was given as a callable,
step through what was given as an iterator, and use the public side of classes that are defined in
the exercise's own files. A mock gives the methods that it makes up, and never its own controls.
Nothing leads from there to globals, frames or a library's objects.
"""

import copy
import os
import sys
from collections.abc import AsyncGenerator, Coroutine, Iterator
from enum import Enum
from inspect import getattr_static
from pathlib import Path
from types import BuiltinMethodType, FunctionType, GeneratorType, MethodType
from typing import Any, NamedTuple

from grader.sandbox.objects import PLAIN_TYPES, PROTOCOLS, SPECIAL_METHODS, STREAMS, viewed
from grader.sandbox.objects import references as refs
from grader.values import PROVIDED, type_name, wire

# What a test's own subclass of StringIO or BytesIO inherits that only moves its content.
_STREAM_METHODS = {"read", "readline", "readlines", "write", "seek", "tell", "flush", "close"}
_NUMBERS_AND_TEXT = int, float, str
_ORDERINGS = {"__lt__", "__le__", "__gt__", "__ge__"}
_address = object.__hash__  # not `id`, which a checker with a mirror watches
_COPIERS: dict[str, Any] = {"__copy__": copy.copy, "__deepcopy__": copy.deepcopy}


class AsSuper(NamedTuple):
    """A double that a test puts in place of `super`. The student may call its `__init__` too."""

    double: Any


class _OffLimits(NamedTuple):
    """An answer that fails as it is sent, so that the session knows the boundary was the cause."""

    reason: str


class CheckObjects:
    """The check's objects that the student's code has met, and what it may do with each."""

    def __init__(self, own_folders: list[Path]) -> None:
        self._own_folders = own_folders
        self.by_number: dict[int, Any] = {}
        self._numbers: dict[int, int] = {}  # by address
        self._allowed: dict[int, list[str]] = {}  # by address

    def __contains__(self, value: Any) -> bool:
        return bool(self._numbers) and _address(value) in self._numbers

    def export(self, value: Any, given: bool) -> Any:
        """Return what crosses in place of a value that is not plain data.

        `given` is true for what the check itself passes, and false for what the student's code
        reaches from there.
        """
        kind = type(value)
        if kind is _OffLimits:
            raise wire.WireError(value.reason)
        if kind is AsSuper:
            self.export(value.double, given)
            if self._is_own(type(value.double)):
                self._allowed.get(_address(value.double), []).append("__init__")
            return self.export(value.double, given)
        if _is_mock(value):
            return self._expose(value, given)
        if (reference := self._reference_by_type(value)) is not None:
            return refs.write_reference(reference)
        try:
            inside = wire.plain(value)
        except wire.WireError:
            return self._expose(value, given)
        own = filter(self._is_own, kind.__mro__)
        if type(inside) in _NUMBERS_AND_TEXT and any(_ORDERINGS & vars(b).keys() for b in own):
            raise wire.WireError(
                f"is of the class {kind.__name__}, whose own comparisons would be lost. Keep the "
                f"{type(inside).__name__} in an attribute, and don't inherit from it"
            )
        return inside

    def try_export(self, value: Any) -> None:
        """Raise a WireError if a value could not be exported, and leave no record of it."""
        CheckObjects(self._own_folders).export(value, given=True)

    def opaque(self, value: Any) -> wire.Ref:
        """Return a handle with which the student's code can do nothing."""
        reference = refs.CheckObject(self._number(value), type(value).__name__, (), "")
        return refs.write_reference(reference)

    def expose_container(self, value: Any, base: type) -> tuple[Any, ...]:
        """Describe a subclass of a container, and allow what it adds. A library's adds nothing."""
        from grader.sandbox.objects.subclasses import overridden  # only a mirror needs it

        kind = type(value)
        if not self._is_own(kind):
            return ()
        methods = overridden(kind, base, SPECIAL_METHODS)
        special = [name for name in methods if name in SPECIAL_METHODS]
        self._allowed[_address(value)] = [*special, "__getattr__", "__setattr__"]
        self._number(value)
        return kind.__name__, methods

    def _reference_by_type(self, value: Any) -> refs.Reference | None:
        kind: Any = type(value)
        if (source := viewed(value)) is not None:
            return refs.DictView(kind.__name__, source)
        if value is ...:
            return refs.Dots()
        if type_name(kind) == "pathlib.Path":
            return refs.FilePath(str(value))
        if isinstance(value, type) and value in PLAIN_TYPES.values():
            return refs.PlainType(value.__name__)
        if kind in STREAMS.values():
            return refs.copy_of_stream(value)
        if isinstance(value, type) and issubclass(value, BaseException):
            return refs.CheckErrorClass(_lineage(value))
        if isinstance(value, BaseException):
            args = tuple(a if type(a) in PLAIN_TYPES.values() else str(a) for a in value.args)
            return refs.CheckError(self._number(value), _lineage(kind), args)
        if isinstance(value, tuple) and hasattr(kind, "_fields"):
            return refs.NamedValues(kind.__name__, kind._fields, tuple(value))
        return None

    def _expose(self, value: Any, given: bool) -> wire.Ref:
        kind = type(value)
        methods = self._allowed[_address(value)] = self._methods(value, given)
        name = value.__name__ if kind in (FunctionType, MethodType) else kind.__name__
        provided = kind.__qualname__ if kind.__module__ == PROVIDED else ""
        return refs.write_reference(
            refs.CheckObject(self._number(value), name, tuple(methods), provided)
        )

    def perform(self, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Do what the student's code asks of `args[0]`, if it may."""
        target, *rest = args
        if operation not in self._allowed.get(_address(target), ()):
            raise TypeError(f"{type(target).__name__!r} does not support {operation}")
        if operation in ("__getattr__", "__setattr__"):
            name, writing = rest[0], operation == "__setattr__"
            if name == "__dict__" and not writing:
                names = [each for each in getattr(target, name, ()) if each[0] != "_"]
                return {n: getattr(target, n) for n in names if self._is_public(target, n, [])}
            if type(name) is str and _is_provided_secret(target, name):
                return _OffLimits(
                    f"is a private attribute of {type(target).__name__}. To let the student's "
                    "code use it, list that class under `classes` in exercise.yaml"
                )
            if type(name) is not str or name.startswith("_"):
                raise AttributeError(f"{type(target).__name__!r} has no public attribute {name!r}")
            if not self._is_public(target, name, rest[1:] if writing else []):
                return _OffLimits(
                    f"is an attribute of {type(target).__name__} that the student may not use"
                )
            return setattr(target, name, rest[1]) if writing else getattr(target, name)
        if operation == "__call__":
            return target(*rest, **kwargs)
        if operation in _COPIERS:
            return _COPIERS[operation](target)
        if operation == "__await__":
            return PROTOCOLS[operation](target, *rest)
        if operation in ("__exit__", "__aexit__") and isinstance(rest[1], BaseException):
            rest[0] = type(rest[1])  # the student's side has only the nearest class that it knows
        result = getattr(target, operation)(*rest, **kwargs)
        if operation in ("__iter__", "__reversed__") and result is not target:
            return (item for item in result)  # a library's iterator could not cross
        if result is NotImplemented and operation not in ("__eq__", "__ne__"):
            raise TypeError(f"{operation} is not supported between these objects")
        return operation == "__ne__" if result is NotImplemented else result

    def _number(self, value: Any) -> int:
        number = self._numbers.setdefault(_address(value), len(self.by_number))
        self.by_number[number] = value
        return number

    def _methods(self, value: Any, given: bool) -> list[str]:
        """Return the special methods that the student's code may use on a value."""
        if _address(value) in self._allowed:
            return self._allowed[_address(value)]
        kind = type(value)
        own = [base for base in kind.__mro__ if self._is_own(base)]
        methods = [n for base in own for n, v in vars(base).items() if v and n in SPECIAL_METHODS]
        if mock := _is_mock(value):
            methods += [name for name in vars(kind) if name in (*PROTOCOLS, "__contains__")]
        if callable(value) and (given or self._may_call(value)):
            methods.append("__call__")
        if isinstance(value, Iterator) and (given or kind is GeneratorType):
            methods += ["__iter__", "__next__"]
        if isinstance(value, AsyncGenerator):
            methods += ["__aiter__", "__anext__"]
        if isinstance(value, Coroutine):
            methods.append("__await__")
        if own:
            methods += _COPIERS
        if own or mock:
            methods += ["__getattr__", "__setattr__"]
        if not methods and kind is not object:
            raise wire.WireError(f"is a library's {kind.__name__} object, which can't cross")
        return methods

    def _may_call(self, value: Any) -> bool:
        if _is_mock(value):
            return value._mock_wraps is None or self._may_call(value._mock_wraps)
        if type(value) is BuiltinMethodType:
            return self._is_stream_method(value.__self__, value.__name__)
        return self._is_own(value)

    def _is_public(self, target: Any, name: str, written: list[Any]) -> bool:
        """Whether the student may use an attribute. `written` holds its new value, if any."""
        owner = next((base for base in type(target).__mro__ if name in vars(base)), None)
        if _is_mock(target):
            # An object written into a mock could answer the test's `assert_called` itself.
            scalars = all(type(value) in (int, *wire.SCALARS) for value in written)
            if owner or name == "method_calls" or not scalars:
                return False
            inner = target._mock_wraps
            return inner is None or (self._is_own(type(inner)) and self._is_public(inner, name, []))
        if owner and not self._is_own(owner):
            member = isinstance(target, Enum) and name in ("name", "value")
            return not written and (member or self._is_stream_method(target, name))
        if written:
            return not callable(getattr_static(target, name, None))
        # Not by __getattr__, with which a wrapper passes on a library object's methods.
        if getattr_static(target, name, _OffLimits) is _OffLimits:
            raise AttributeError(f"{type(target).__name__!r} object has no attribute {name!r}")
        return True

    def _is_stream_method(self, target: Any, name: str) -> bool:
        kind = type(target)
        stream = issubclass(kind, tuple(STREAMS.values()))
        return stream and self._is_own(kind) and name in _STREAM_METHODS

    def _is_own(self, thing: Any) -> bool:
        """Whether it is a class or a function from the exercise's own files."""
        if not isinstance(thing, type | FunctionType | MethodType):
            return False
        file = getattr(sys.modules.get(thing.__module__), "__file__", None) or ""
        return any(file.startswith(f"{folder}{os.sep}") for folder in self._own_folders)

    def forget_since(self, count: int) -> None:
        """Keep only the first `count` objects."""
        self.by_number = {
            number: value for number, value in self.by_number.items() if number < count
        }
        self._numbers = {_address(value): number for number, value in self.by_number.items()}
        self._allowed = {key: self._allowed.get(key, []) for key in self._numbers}


def _is_mock(value: Any) -> bool:
    return issubclass(type(value), getattr(sys.modules.get("unittest.mock"), "NonCallableMock", ()))


def _lineage(kind: type) -> refs.Lineage:
    return tuple((base.__module__, base.__name__) for base in kind.__mro__)


def _is_provided_secret(target: Any, name: str) -> bool:
    """Whether it is a private attribute that an object of a provided class really has."""
    is_private = name.startswith("_") and not name.endswith("__")
    has_it = is_private and getattr_static(target, name, _OffLimits) is not _OffLimits
    return has_it and type(target).__module__ == PROVIDED
