"""The child's table of objects: its own, which the grader holds by number, and the check's."""

import os
import sys
from collections import namedtuple
from collections.abc import Callable
from enum import Enum
from functools import partialmethod
from importlib import import_module
from types import ModuleType
from typing import Any

from grader.sandbox.objects import PLAIN_TYPES, SPECIAL_METHODS, STREAMS, VIEWS, viewed
from grader.sandbox.objects import references as refs
from grader.sandbox.protocol import Place
from grader.values import type_name, wire

_UseObject = Callable[[str, tuple[Any, ...], dict[str, Any]], Any]
_CallBack = Callable[[int, tuple[Any, ...]], Any]


class NameNotFound(BaseException):
    """The submission doesn't define the function that is to be called."""


class ChildObjects:
    """Turns objects into references for the grader, and the grader's references into objects."""

    def __init__(
        self, use_object: _UseObject, call_back: _CallBack, module: Callable[[], ModuleType]
    ) -> None:
        self._use_object, self._call_back = use_object, call_back
        self._module = module  # the student's, as it was last loaded
        self._classes: list[str] = []
        self._own: list[Any] = []
        self._own_numbers: dict[int, int] = {}  # by id
        self._stand_ins: dict[int, Any] = {}  # for the check's objects, by their numbers
        self._stand_in_numbers: dict[int, int] = {}  # by id

    def begin_check(self, classes: list[str], kept_objects: int) -> None:
        """Forget the objects of earlier checks, whose numbers will be used again."""
        self._classes = classes
        for number in [number for number in self._stand_ins if number >= kept_objects]:
            del self._stand_in_numbers[id(self._stand_ins.pop(number))]

    def export(self, value: Any) -> Any:
        """Return what crosses in place of something that is not plain data."""
        if (reference := self._reference_by_type(value)) is not None:
            return refs.write_reference(reference)
        kind = type(value)
        named = any(base.__name__ in self._classes for base in kind.__mro__)
        try:
            inside = wire.plain(value)
        except wire.WireError:
            inside = None
        if isinstance(inside, list | dict | set):
            if not named:
                return inside
            inside = None  # a copy would go stale
        elif inside is not None and kind.__module__ == "numpy":
            return inside
        member = value.name if isinstance(value, Enum) else viewed(value)
        number, info = self._number(value), self._describe(kind)
        return refs.write_reference(refs.StudentObject(number, info, inside, member))

    def own(self, number: int) -> Any:
        """Return the object that the grader knows by this number."""
        return self._own[number]

    def resolve(self, name: str, *fields: Any) -> Any:
        """Return what a reference from the grader stands for."""
        match refs.read_reference(name, fields):
            case refs.GlobalName(name):
                return self._look_up(name)
            case refs.YourObject(number):
                return self.own(number)
            case refs.CheckObject(number, name, methods):
                return self._once(number, lambda: self._stand_in(number, name, methods))
            case refs.CheckError(number, lineage, args):
                return self._once(number, lambda: _error(lineage, args))
            case refs.CheckErrorClass(lineage):
                return _nearest(lineage)
            case refs.Dots():
                return ...
            case refs.PlainType(name):
                return PLAIN_TYPES[name]
            case refs.FilePath(text):
                return import_module("pathlib").Path(text)
            case refs.Stream(kind, content, position):
                stream = STREAMS[kind](content)
                stream.seek(position)
                return stream
            case refs.DictView(kind, source):
                return VIEWS[kind](source)
            case refs.NamedValues(name, field_names, values):
                return namedtuple(name, field_names, rename=True)(*values)
        raise wire.Garbled

    def _reference_by_type(self, value: Any) -> refs.Reference | None:
        kind: Any = type(value)
        if id(value) in self._stand_in_numbers:
            return refs.YourObject(self._stand_in_numbers[id(value)])
        if value is ...:
            return refs.Dots()
        if type_name(kind) == "pathlib.Path":
            return refs.FilePath(str(value))
        if kind in STREAMS.values():
            if value.closed:
                return refs.Stream(kind.__name__, None, 0)
            return refs.Stream(kind.__name__, value.getvalue(), value.tell())
        if isinstance(value, type):
            return refs.StudentClass(self._describe(value))
        if isinstance(value, BaseException):
            return refs.StudentError(
                number=self._number(value),
                info=self._describe(kind),
                args=value.args,
                message=message_of(value),
                traceback=traceback_of(value),
            )
        return None

    def _look_up(self, name: str) -> Any:
        if ":" in name:
            module, _, function = name.partition(":")
            return getattr(import_module(module), function)
        try:
            return getattr(self._module(), name) if name else self._module()
        except AttributeError:
            raise NameNotFound from None

    def _number(self, value: Any) -> int:
        if id(value) not in self._own_numbers:
            self._own_numbers[id(value)] = len(self._own)
            self._own.append(value)
        return self._own_numbers[id(value)]

    def _describe(self, kind: type) -> tuple[Any, ...]:
        bases = [self._describe(base) for base in kind.__bases__ if base is not object]
        methods = [name for name, own in vars(kind).items() if name in SPECIAL_METHODS and own]
        number, module = self._number(kind), str(kind.__module__)
        return tuple(refs.ClassInfo(number, module, kind.__name__, bases, methods))

    def _once(self, number: int, make: Callable[[], Any]) -> Any:
        if number not in self._stand_ins:
            stand_in = self._stand_ins[number] = make()
            self._stand_in_numbers[id(stand_in)] = number
        return self._stand_ins[number]

    def _stand_in(self, number: int, name: str, methods: list[str]) -> Any:
        """Return a function or an object that passes each use on to the check's own."""

        def forward(this: Any, operation: str, /, *args: Any, **kwargs: Any) -> Any:
            if self._stand_ins.get(number) is not this:
                raise RuntimeError(f"{name} belongs to an earlier check, which has ended")
            if operation == "__exit__":
                args = (*args[:2], None)  # a traceback would only be a handle to frames
            return self._use_object(operation, (this, *args), kwargs)

        def call(*args: Any, **kwargs: Any) -> Any:
            simple = not kwargs and wire.SCALARS.issuperset(map(type, args))
            if simple and self._stand_ins.get(number) is call:
                return self._call_back(number, args)
            return forward(call, "__call__", *args, **kwargs)

        if methods == ["__call__"]:
            call.__name__ = call.__qualname__ = name
            return call
        members = {method: partialmethod(forward, method) for method in methods}
        return object.__new__(type(name, (), {**members, "__name__": name, "__qualname__": name}))


def _nearest(lineage: refs.Lineage) -> Any:
    """Return the nearest exception class that this side has too."""
    known = (getattr(sys.modules.get(module), name, None) for module, name in lineage)
    classes = (kind for kind in known if isinstance(kind, type))
    return next(kind for kind in classes if issubclass(kind, BaseException))


def _error(lineage: refs.Lineage, args: tuple[Any, ...]) -> BaseException:
    kind = _nearest(lineage)
    try:
        error: BaseException = kind(*args)
    except Exception:
        error = kind.__new__(kind)
    error.args = args
    return error


def message_of(error: BaseException) -> str:
    """Return an exception's text, even if its `__str__` misbehaves."""
    try:
        return str.__str__(str(error))[:10_000]
    except Exception:
        return ""


def traceback_of(error: BaseException) -> list[Place]:
    """Return the last of the frames that may be the student's. The grader keeps those that are."""
    frames = []
    trace = error.__traceback__
    while trace:
        code = trace.tb_frame.f_code
        path = code.co_filename.removeprefix(sys.path[0] + os.sep).replace(os.sep, "/")
        if not os.path.isabs(path):
            frames.append((path, trace.tb_lineno or 0, code.co_name))
        trace = trace.tb_next
    return frames[-50:]
