"""Proxies: what a check holds in place of a student's object, class or exception.

A class of ours stands for each of the student's, so `isinstance` and `pytest.raises` work.
The child describes its classes as it likes, so a description never unlocks more than a student
could get by writing such a class.
"""

import dataclasses
import inspect
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import partialmethod
from types import FunctionType, ModuleType
from typing import Any

from grader.values.wire import plain

Request = Callable[..., Any]

_PRIVATE = "__", "_pytest", "_grade_", "_hypothesis"
_READABLE_DUNDERS = {
    *("__name__", "__qualname__", "__members__", "__annotations__", "__slots__", "__code__"),
    *("__defaults__", "__dataclass_params__"),
}
# A check that expects text or a set asks it these, and an impostor would answer True.
_PREDICATES = {"startswith", "endswith", "issubset", "issuperset", "isdisjoint"}
IMMUTABLE = int, float, complex, str, bytes, tuple, frozenset


class Proxy:
    """The base of every proxy. Its own state is under one name, clear of the student's names."""

    _grade_: "Target"

    def __getattr__(self, name: str) -> Any:
        if name == "__signature__" and callable(self):
            return _signature(self)
        if name == "__dataclass_fields__":
            return _fields(self)
        if name.startswith(_PRIVATE) and name not in _READABLE_DUNDERS:
            raise AttributeError(name)
        if name in _PREDICATES and not self._grade_.named:
            raise AttributeError(f"{type(self).__name__!r} is not text or a set: it has no {name}")
        return self._grade_.request("__getattr__", self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if isinstance(self, BaseException) and name.startswith("_"):
            object.__setattr__(self, name, value)  # Python's and the test runner's own notes
        else:
            self._grade_.request("__setattr__", self, name, value)

    def __delattr__(self, name: str) -> None:
        self._grade_.request("__delattr__", self, name)

    def __dir__(self) -> Any:
        return FunctionProxy(self._grade_.request, "builtins:dir")(self)

    def __reduce_ex__(self, _: Any) -> Any:
        self._grade_.request("refuse", "A test can't pickle the student's objects.")

    def __copy__(self) -> Any:
        return FunctionProxy(self._grade_.request, "copy:copy")(self)

    def __deepcopy__(self, _: Any) -> Any:
        return FunctionProxy(self._grade_.request, "copy:deepcopy")(self)


def _signature(this: Proxy) -> inspect.Signature:
    theirs = FunctionProxy(this._grade_.request, "inspect:signature")(this)

    def part(owner: Any, name: str) -> Any:
        value = getattr(owner, name)
        return inspect.Parameter.empty if value is owner.empty else value

    parameters = [
        inspect.Parameter(
            p.name, plain(p.kind), default=part(p, "default"), annotation=part(p, "annotation")
        )
        for p in theirs.parameters.values()
    ]
    return inspect.Signature(parameters, return_annotation=part(theirs, "return_annotation"))


def _fields(this: Proxy) -> dict[str, Any]:
    """Enough for `dataclasses.asdict`, which reads each name: so none may be a proxy's own."""
    fields = {}
    for name, theirs in this._grade_.request("__getattr__", this, "__dataclass_fields__").items():
        if not plain(name).startswith(("__", "_grade_")) and theirs._field_type.name == "_FIELD":
            field: Any = dataclasses.field(init=bool(theirs.init))
            field.name, field._field_type = plain(name), vars(dataclasses)["_FIELD"]
            fields[field.name] = field
    return fields


class Target:
    """Where a proxy leads."""

    def __init__(self, request: Request, ref: int | str, label: str, named: bool = False) -> None:
        self.request, self.ref, self.label, self.named = request, ref, label, named


def target_of(value: Any) -> Target | None:
    """Where a value leads, if it is a proxy."""
    target: Target | None = None
    if issubclass(type(value), BaseException):
        target = vars(value).get("_grade_")
    elif issubclass(type(value), Proxy):
        target = value._grade_
    return target


def _forward(this: Any, operation: str, /, *args: Any, **kwargs: Any) -> Any:
    if operation in ("__eq__", "__ne__") and not isinstance(args[0], Proxy):
        # A student's object never equals plain data. One that holds plain data is that data.
        inside = plain(this) if isinstance(this, IMMUTABLE) else object()
        return getattr(inside, operation)(args[0])
    if operation == "__exit__":
        swallowed = this._grade_.request(operation, this, *args[:2], None)
        # A `with` block must not be a way to swallow the check's own failure.
        return isinstance(args[1], Exception) and args[0] is not AssertionError and bool(swallowed)
    return this._grade_.request(operation, this, *args, **kwargs)


def forwarders(names: Collection[str]) -> dict[str, Any]:
    """Special methods that each ask the student's object."""
    return {name: partialmethod(_forward, name) for name in names}


remote_doc = property(lambda this: this._grade_.request("__getattr__", this, "__doc__"))


class FunctionProxy(Proxy):
    """A function that the exercise names. It is looked up at each call, so it survives a reload.

    `module:name` is a library's function, run on the student's side.
    """

    __doc__ = remote_doc

    def __init__(self, request: Request, name: str) -> None:
        vars(self)["_grade_"] = Target(request, name, name)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._grade_.request("__call__", self, *args, **kwargs)


class Namespace(dict[str, Any]):
    """The `__dict__` of a class or the module. A patch looks in it for what to put back."""

    def __init__(self, ours: Mapping[str, Any], theirs: Callable[[str], Any]) -> None:
        super().__init__(ours)
        self._theirs = theirs

    def __missing__(self, name: str) -> Any:
        if not name.startswith(_PRIVATE):
            with suppress(AttributeError):
                return self._theirs(name)
        raise KeyError(name)

    def get(self, name: str, default: Any = None) -> Any:
        try:
            return self[name]
        except KeyError:
            return default


def own_names(module: ModuleType) -> dict[str, Any]:
    """The real `__dict__` of a module whose class shows a Namespace in its place."""
    names: dict[str, Any] = vars(ModuleType)["__dict__"].__get__(module)
    return names


def _class_namespace(cls: Any) -> Namespace:
    def theirs(name: str) -> Any:
        request = cls._grade_.request
        return request("__getitem__", request("__getattr__", cls, "__dict__"), name)

    return Namespace(vars(type)["__dict__"].__get__(cls), theirs)


class ClassProxy(Proxy, type):
    """Stands for a class. Calling, indexing or iterating over it reaches the student's."""

    locals()["__dict__"] = property(_class_namespace)

    def __call__(cls, /, *args: Any, **kwargs: Any) -> Any:
        # A test's double may search the stack to learn whether the student's __init__ called it.
        code = _forward.__code__.replace(co_name="__init__", co_filename=cls._grade_file)
        return FunctionType(code, globals())(cls, "__call__", *args, **kwargs)

    def __init__(cls, name: str, bases: tuple[type, ...], members: dict[str, Any]) -> None:
        if "_grade_" not in members:
            base = next(base for base in bases if isinstance(base, ClassProxy))
            reason = f"A test can't subclass the student's class {base.__name__}."
            base._grade_.request("refuse", reason)

    def __bool__(cls) -> bool:
        return True


class EnumProxy(ClassProxy):
    locals().update(forwarders(["__iter__", "__len__", "__getitem__", "__reversed__"]))
