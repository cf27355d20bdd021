"""The child's table of objects: its own, which the grader holds by number, and the check's."""

import os
import sys
from collections import UserList, deque, namedtuple
from collections.abc import Callable, Mapping, Set
from contextlib import suppress
from enum import Enum
from functools import partial, partialmethod
from importlib import import_module
from traceback import walk_tb
from types import ModuleType
from typing import Any

from grader.sandbox.objects import PLAIN_TYPES, SPECIAL_METHODS, STREAMS, VIEWS, viewed
from grader.sandbox.objects import references as refs
from grader.sandbox.objects.awaiting import as_coroutine, await_remote
from grader.sandbox.protocol import Place
from grader.values import PROVIDED, type_name, wire

_UseObject = Callable[[str, tuple[Any, ...], dict[str, Any]], Any]
_CallBack = Callable[[int, tuple[Any, ...]], Any]
_DATA: dict[str, Any] = {"dict": Mapping, "list": (list, UserList), "set": Set}
_LAST_FRAMES = 1000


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
        self.has_met_libraries = False  # the check has passed in one of a library's own objects
        self.provided_class: Callable[[str], type]  # by name

    def begin_check(self, classes: list[str], kept_objects: int) -> None:
        """Forget the objects of earlier checks, whose numbers will be used again."""
        self._classes = classes
        for number in [number for number in self._stand_ins if number >= kept_objects]:
            del self._stand_in_numbers[id(self._stand_ins.pop(number))]

    def is_named(self, kind: type) -> bool:
        """Whether the exercise names a class, or one of its bases."""
        return any(base.__name__ in self._classes for base in kind.__mro__)

    def export(self, value: Any, dict_of: Callable[[Any], Any] = viewed) -> Any:
        """Return what crosses in place of something that is not plain data.

        `dict_of` gives the dict that is to cross with a view.
        """
        if (reference := self._reference_by_type(value)) is not None:
            return refs.write_reference(reference)
        kind = type(value)
        if dict_of is viewed and (array := _plain_array_in(value)) is not None:
            return array
        try:
            inside = wire.plain(value)
        except wire.WireError:
            inside = None
        if isinstance(inside, list | dict | set):
            if not self.is_named(kind):
                return inside
            inside = None  # a copy would go stale
        elif inside is not None and kind.__module__ == "numpy":
            return inside
        member = value.name if isinstance(value, Enum) else dict_of(value)
        number, info = self._number(value), self._describe(kind)
        return refs.write_reference(refs.StudentObject(number, info, inside, member))

    def own(self, number: int) -> Any:
        """Return the object that the grader knows by this number."""
        return self._own[number]

    def resolve(self, name: str, *fields: Any) -> Any:
        """Return what a reference from the grader stands for."""
        return self.object_for(refs.read_reference(name, fields))

    def object_for(self, reference: refs.Reference) -> Any:
        match reference:
            case refs.GlobalName(name):
                return self._look_up(name)
            case refs.YourObject(number):
                return self.own(number)
            case refs.CheckObject(number, name):
                stand_in = self._once(number, lambda: self._stand_in(reference))
                return as_coroutine(stand_in) if name == "coroutine" else stand_in
            case refs.CheckError(number, lineage, args):
                return self._once(number, lambda: _error(lineage, args))
            case refs.CheckErrorClass(lineage):
                return _nearest(lineage)
            case refs.Dots():
                return ...
            case refs.PlainType(name):
                return PLAIN_TYPES[name]
            case refs.FilePath(text):
                self.has_met_libraries = True
                return import_module("pathlib").Path(text)
            case refs.Stream():
                return refs.open_stream(reference)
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
            return refs.copy_of_stream(value)
        if isinstance(value, type):
            return refs.StudentClass(self._describe(value))
        if isinstance(value, BaseException):
            return refs.StudentError(
                number=self._number(value),
                info=self._describe(kind),
                args=value.args,
                message=message_of(value),
                traceback=tuple(traceback_of(value)),
            )
        return None

    def _look_up(self, name: str) -> Any:
        if ":" in name:
            self.has_met_libraries = True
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
        data = next((name for name, kinds in _DATA.items() if issubclass(kind, kinds)), "")
        return tuple(refs.ClassInfo(number, module, kind.__name__, (*bases,), (*methods,), data))

    def _once(self, number: int, make: Callable[[], Any]) -> Any:
        if number not in self._stand_ins:
            stand_in = self._stand_ins[number] = make()
            self._stand_in_numbers[id(stand_in)] = number
        return self._stand_ins[number]

    def _stand_in(self, theirs: refs.CheckObject) -> Any:
        """Return a function or an object that passes each use on to the check's own."""
        number, name, methods, provided = theirs

        def forward(this: Any, operation: str, /, *args: Any, **kwargs: Any) -> Any:
            if self._stand_ins.get(number) is not this:
                raise RuntimeError(f"{name} belongs to an earlier check, which has ended")
            if operation in ("__exit__", "__aexit__"):
                args = (*args[:2], None)  # a traceback would only be a handle to frames
            elif operation == "__deepcopy__":
                args = ()
            elif operation == "__await__" and not args:
                return await_remote(partial(forward, this, operation)).__await__()
            return self._use_object(operation, (this, *args), kwargs)

        def call(*args: Any, **kwargs: Any) -> Any:
            simple = not kwargs and wire.SCALARS.issuperset(map(type, args))
            if simple and self._stand_ins.get(number) is call:
                return self._call_back(number, args)
            return forward(call, "__call__", *args, **kwargs)

        if methods == ("__call__",):
            call.__name__ = call.__qualname__ = name
            return call
        members: dict[str, Any] = {method: partialmethod(forward, method) for method in methods}
        if "__getattr__" in methods:
            members["__dict__"] = property(lambda this: forward(this, "__getattr__", "__dict__"))
        if provided and "<" not in provided:  # for `isinstance` and `match`
            members["__class__"] = property(lambda _: self.provided_class(provided))
        return object.__new__(type(name, (), {**members, "__name__": name, "__qualname__": name}))


def _plain_array_in(value: Any) -> Any:
    """Return the array that the likes of a matrix count as in a case, or None."""
    numpy: Any = sys.modules.get("numpy")
    return numpy.asarray(value) if numpy and type(value) in (numpy.matrix, numpy.recarray) else None


def _nearest(lineage: refs.Lineage) -> Any:
    """Return the nearest exception class that this side has too."""
    known = (getattr(sys.modules.get(module), name, None) for module, name in lineage)
    classes = (kind for kind in known if isinstance(kind, type))
    return next(kind for kind in classes if issubclass(kind, BaseException))


def _error(lineage: refs.Lineage, args: tuple[Any, ...]) -> BaseException:
    kind = _nearest(lineage)
    error: BaseException = kind.__new__(kind)
    if kind.__module__ != PROVIDED:  # whose `__init__` need not take what it passes on
        with suppress(Exception):
            error = kind(*args)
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
    for frame, line in deque(walk_tb(error.__traceback__), _LAST_FRAMES):
        code = frame.f_code
        path = code.co_filename.removeprefix(sys.path[0] + os.sep).replace(os.sep, "/")
        if not os.path.isabs(path):
            frames.append((path, line or 0, code.co_name))
    return frames[-50:]
