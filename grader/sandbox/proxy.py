"""Handles: what a check holds in place of a student's object, class or exception.

Each class of the student's is mirrored by one of ours, so `isinstance` and `pytest.raises` work.
The child describes its classes as it likes, so a description never unlocks more than a student
could get by writing such a class.
"""

import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partialmethod
from types import GeneratorType
from typing import Any

from grader.sandbox.operations import OPERATORS, PLAIN_TYPES, PROTOCOLS
from grader.sandbox.wire import Garbled, plain

Request = Callable[..., Any]

# Whose exception classes are raised as themselves. Not unittest's: they skip or end a test.
_LIBRARIES = {
    *("builtins", "provided", "binascii", "_csv", "dataclasses", "decimal", "graphlib", "io"),
    *("json.decoder", "queue", "_queue", "re", "statistics", "struct"),
}
_READABLE_DUNDERS = {"__name__", "__qualname__", "__members__", "__annotations__", "__slots__"}
# A check that expects text or a set asks it these, and an impostor would answer True.
_PREDICATES = {"startswith", "endswith", "issubset", "issuperset", "isdisjoint"}
_IMMUTABLE = int, float, complex, str, bytes, tuple, frozenset


class Remote:
    """The mark of a handle. Its own state is kept under one name, clear of the student's names."""

    _grade_: "Link"

    def __getattr__(self, name: str) -> Any:
        private = name.startswith(("__", "_pytest", "_grade_", "_hypothesis"))
        if private and name not in _READABLE_DUNDERS:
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


class Link:
    """Where a handle leads."""

    def __init__(self, request: Request, ref: int | str, label: str, named: bool = False) -> None:
        self.request, self.ref, self.label, self.named = request, ref, label, named


def link_of(value: Any) -> Link | None:
    mine = issubclass(type(value), (Remote, BaseException))
    return vars(value).get("_grade_") if mine else None


def _forward(this: Any, operation: str, /, *args: Any, **kwargs: Any) -> Any:
    if operation in ("__eq__", "__ne__") and not isinstance(args[0], Remote):
        # A student's object never equals plain data. One that holds plain data is that data.
        inside = plain(this) if isinstance(this, _IMMUTABLE) else object()
        return getattr(inside, operation)(args[0])
    if operation == "__exit__":
        swallowed = this._grade_.request(operation, this, *args[:2], None)
        # A `with` block must not be a way to swallow the check's own failure.
        return isinstance(args[1], Exception) and args[0] is not AssertionError and bool(swallowed)
    return this._grade_.request(operation, this, *args, **kwargs)


def _forwarders(names: Collection[str]) -> dict[str, Any]:
    return {name: partialmethod(_forward, name) for name in names}


_doc = property(lambda this: this._grade_.request("__getattr__", this, "__doc__"))


class Function(Remote):
    """A function that the exercise names. It is looked up at each call, so it survives a reload."""

    __doc__ = _doc

    def __init__(self, request: Request, name: str) -> None:
        vars(self)["_grade_"] = Link(request, name, name)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._grade_.request("__call__", self, *args, **kwargs)


class Mirror(Remote, type):
    """The class of mirrors. Calling, indexing or iterating over one reaches the student's class."""

    def __call__(cls, /, *args: Any, **kwargs: Any) -> Any:
        return _forward(cls, "__call__", *args, **kwargs)

    def __init__(cls, name: str, bases: tuple[type, ...], members: dict[str, Any]) -> None:
        if "_grade_" not in members:
            bases[0]._grade_.request("subclass", bases[0])  # type: ignore[attr-defined]

    def __bool__(cls) -> bool:
        return True


class EnumMirror(Mirror):
    locals().update(_forwarders(["__iter__", "__len__", "__getitem__", "__reversed__"]))


class Mirrors:
    """The handles of one child, by the numbers that it gave them."""

    def __init__(self, request: Request, classes: Collection[str]) -> None:
        self._request, self._classes = request, classes
        self.held: dict[int, Any] = {}

    def mirror(self, description: tuple[Any, ...]) -> Any:
        number, module, name, base_descriptions, _ = description
        if number in self.held:
            return self.held[number]
        if real := _real_class(module, name):
            return real
        bases = [self.mirror(base) for base in base_descriptions]
        named = name in self._classes or any((link := link_of(b)) and link.named for b in bases)
        bases = [base for base in dict.fromkeys(bases) if base not in PLAIN_TYPES.values()]
        methods = _all_methods(description)
        members = {
            **_forwarders([m for m in methods if m in PROTOCOLS or (named and m in OPERATORS)]),
            "_grade_": Link(self._request, number, name, named),
            "__doc__": _Doc(),
            "__module__": "submission",
        }
        if any(issubclass(base, BaseException) for base in bases):
            members["__str__"] = lambda this: vars(this).get("_grade_message", "")
            members.pop("__repr__", None)
        if (module, name) == ("builtins", "generator"):
            members["__class__"] = property(lambda _: GeneratorType)
        if not any(issubclass(base, Remote) for base in bases):
            bases.insert(0, Remote)
        is_enum = module == "enum" or any(isinstance(base, EnumMirror) for base in bases)
        self.held[number] = (EnumMirror if is_enum else Mirror)(name, tuple(bases), members)
        return self.held[number]

    def handle(self, number: int, description: Any, inside: Any, member: str | None) -> Any:
        if number not in self.held:
            kind: Any = self.mirror(description)
            if not link_of(kind) or issubclass(kind, BaseException):
                raise Garbled
            link = vars(kind)["_grade_"]
            handle: Any
            if type(inside) in _IMMUTABLE:
                # A named tuple, say: its plain value, and its own attributes besides.
                own = {"__eq__": _forwarders(["__eq__"])["__eq__"]} if link.named else {}
                members = {**own, "_grade_": link, "__hash__": type(inside).__hash__}
                metaclass: Any = type(kind)
                both = metaclass(kind.__name__, (kind, type(inside)), members)
                handle = type(inside).__new__(both, inside)
            else:
                handle = object.__new__(kind)
            label = f"{link.label}.{member}" if member else link.label.lower()
            vars(handle)["_grade_"] = Link(self._request, number, label, link.named)
            self.held[number] = handle
        return self.held[number]

    def error(self, number: int, description: Any, args: Any, message: str, frames: Any) -> Any:
        kind = self.mirror(description)
        error = None
        if not isinstance(kind, Mirror):
            with suppress(Exception):
                error = kind(*args)
        if type(error) is not kind:
            native = next(k for k in kind.__mro__ if k.__module__ == "builtins")
            error = native.__new__(kind)
            BaseException.args.__set__(error, tuple(args))  # type: ignore[attr-defined]
        assert isinstance(error, BaseException)
        places = [(str(file), int(line), str(function)) for file, line, function in frames[-50:]]
        link = Link(self._request, number, kind.__name__)
        vars(error).update(_grade_=link, _grade_message=str(message), _grade_frames=places)
        self.held[number] = error
        return error


class _Doc:
    def __get__(self, instance: Any, owner: Any) -> Any:
        return _doc.__get__(owner if instance is None else instance)


def _all_methods(description: tuple[Any, ...]) -> list[str]:
    *_, bases, methods = description
    return [*methods, *(method for base in bases for method in _all_methods(base))]


def _real_class(module: str, name: str) -> type | None:
    if module == "builtins" and name in PLAIN_TYPES:
        return PLAIN_TYPES[name]
    kind = getattr(sys.modules.get(module), name, None) if module in _LIBRARIES else None
    if not (isinstance(kind, type) and issubclass(kind, BaseException)):
        return None
    # The likes of KeyboardInterrupt would stop the grader, and a group can't be rebuilt.
    harmless = issubclass(kind, Exception | SystemExit) and "Group" not in name
    return kind if harmless else Exception
