"""Handles: what a check holds in place of a student's object, class or exception.

Each class of the student's is mirrored by one of ours, so `isinstance` and `pytest.raises` work.
The child describes its classes as it likes, so a description never unlocks more than a student
could get by writing such a class.
"""

import dataclasses
import inspect
import sys
from collections import abc
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partialmethod
from types import FunctionType, GeneratorType
from typing import Any

from grader.sandbox.objects.operations import OPERATORS, PLAIN_TYPES, PROTOCOLS, VIEWS
from grader.values.wire import Garbled, plain

Request = Callable[..., Any]

# Whose exception classes are raised as themselves. Not unittest's: they skip or end a test.
_LIBRARIES = {
    *("builtins", "provided", "binascii", "_csv", "dataclasses", "decimal", "graphlib", "io"),
    *("json.decoder", "queue", "_queue", "re", "statistics", "struct"),
}
_READABLE_DUNDERS = {
    *("__name__", "__qualname__", "__members__", "__annotations__", "__slots__", "__code__"),
    *("__defaults__", "__dataclass_params__"),
}
# What `inspect.isfunction` and `inspect.isgenerator` look for.
_POSES = {("builtins", kind.__name__): kind for kind in (FunctionType, GeneratorType)}
# A check that expects text or a set asks it these, and an impostor would answer True.
_PREDICATES = {"startswith", "endswith", "issubset", "issuperset", "isdisjoint"}
_PAIRED = {f"__{name}__" for name in ("eq", "lt", "le", "gt", "ge", "add", "sub", "mul")}
_IMMUTABLE = int, float, complex, str, bytes, tuple, frozenset


class Remote:
    """The mark of a handle. Its own state is kept under one name, clear of the student's names."""

    _grade_: "Link"

    def __getattr__(self, name: str) -> Any:
        if name == "__signature__" and callable(self):
            return _signature(self)
        if name == "__dataclass_fields__":
            return _fields(self)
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

    def __dir__(self) -> Any:
        return Function(self._grade_.request, "builtins:dir")(self)

    def __reduce_ex__(self, _: Any) -> Any:
        self._grade_.request("refuse", "A test can't pickle the student's objects.")

    def __copy__(self) -> Any:
        return Function(self._grade_.request, "copy:copy")(self)

    def __deepcopy__(self, _: Any) -> Any:
        return Function(self._grade_.request, "copy:deepcopy")(self)


def _signature(this: Remote) -> inspect.Signature:
    theirs = Function(this._grade_.request, "inspect:signature")(this)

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


def _fields(this: Remote) -> dict[str, Any]:
    """Enough for `dataclasses.asdict`, which reads each name: so none may be a handle's own."""
    fields = {}
    for name, theirs in this._grade_.request("__getattr__", this, "__dataclass_fields__").items():
        if not plain(name).startswith(("__", "_grade_")) and theirs._field_type.name == "_FIELD":
            field: Any = dataclasses.field(init=bool(theirs.init))
            field.name, field._field_type = plain(name), vars(dataclasses)["_FIELD"]
            fields[field.name] = field
    return fields


class Link:
    """Where a handle leads."""

    def __init__(self, request: Request, ref: int | str, label: str, named: bool = False) -> None:
        self.request, self.ref, self.label, self.named = request, ref, label, named


def link_of(value: Any) -> Link | None:
    link: Link | None = None
    if issubclass(type(value), (Mirror, BaseException)):
        link = vars(value).get("_grade_")
    elif issubclass(type(value), Remote):
        link = value._grade_
    return link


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
_vars = property(lambda this: this._grade_.request("__getattr__", this, "__dict__"))


class Function(Remote):
    """A function that the exercise names. It is looked up at each call, so it survives a reload.

    `module:name` is a library's function, run on the student's side.
    """

    __doc__ = _doc

    def __init__(self, request: Request, name: str) -> None:
        vars(self)["_grade_"] = Link(request, name, name)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._grade_.request("__call__", self, *args, **kwargs)


class Mirror(Remote, type):
    """The class of mirrors. Calling, indexing or iterating over one reaches the student's class."""

    def __call__(cls, /, *args: Any, **kwargs: Any) -> Any:
        # A test's double may search the stack to learn whether the student's __init__ called it.
        code = _forward.__code__.replace(co_name="__init__", co_filename=cls._grade_file)
        return FunctionType(code, globals())(cls, "__call__", *args, **kwargs)

    def __init__(cls, name: str, bases: tuple[type, ...], members: dict[str, Any]) -> None:
        if "_grade_" not in members:
            base = next(base for base in bases if isinstance(base, Mirror))
            reason = f"A test can't subclass the student's class {base.__name__}."
            base._grade_.request("refuse", reason)

    def __bool__(cls) -> bool:
        return True


class EnumMirror(Mirror):
    locals().update(_forwarders(["__iter__", "__len__", "__getitem__", "__reversed__"]))


class ProxyFactory:
    """The handles of one child, by the numbers that it gave them."""

    def __init__(self, request: Request, classes: Collection[str]) -> None:
        self._request, self._classes = request, classes
        self.held: dict[int, Any] = {}
        self.withheld: str | None = None  # an unnamed class, two of whose objects met an operator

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
            **{m: self._decline() for m in methods if m in _PAIRED and not named},
            **_forwarders([m for m in methods if m in PROTOCOLS or (named and m in OPERATORS)]),
            "_grade_": Link(self._request, number, name, named),
            "_grade_file": f"<{module}.py>",
            "__doc__": _Doc(),
            "__dict__": _vars,
            "__module__": "submission",
        }
        if any(issubclass(base, BaseException) for base in bases):
            members["__str__"] = lambda this: vars(this).get("_grade_message", "")
            members["__dict__"] = vars(BaseException)["__dict__"]
            members.pop("__repr__", None)
        if pose := _POSES.get((module, name)):
            members["__class__"] = property(lambda _: pose)
        if not named:
            members["__hash__"] = object.__hash__
        if not any(issubclass(base, Remote) for base in bases):
            bases.insert(0, Remote)
        is_enum = module == "enum" or any(isinstance(base, EnumMirror) for base in bases)
        self.held[number] = (EnumMirror if is_enum else Mirror)(name, tuple(bases), members)
        if module == "collections.abc" and name in abc.__all__:
            getattr(abc, name).register(self.held[number])
        return self.held[number]

    def _decline(self) -> Callable[..., Any]:
        def decline(this: Any, other: Any) -> Any:
            if type(other) is type(this) and other is not this:
                self.withheld = type(this).__name__
            return NotImplemented

        return decline

    def handle(self, number: int, description: Any, inside: Any, member: Any) -> Any:
        if type(member) is dict:
            return VIEWS[description[2]](member)
        if number not in self.held:
            kind: Any = self.mirror(description)
            if not link_of(kind) or issubclass(kind, BaseException):
                raise Garbled
            link = vars(kind)["_grade_"]
            handle: Any
            if type(inside) in _IMMUTABLE:
                # A named tuple, say: its plain value, and its own attributes besides.
                own = {name: getattr(type(inside), name, None) for name in _PAIRED}
                own = _forwarders(["__eq__"]) if link.named else {n: m for n, m in own.items() if m}
                members = {**own, "_grade_": link, "__hash__": type(inside).__hash__}
                metaclass: Any = type(kind)
                both = metaclass(kind.__name__, (kind, type(inside)), members)
                handle = type(inside).__new__(both, inside)
            else:
                handle = object.__new__(kind)
            label = f"{link.label}.{member}" if member else link.label.lower()
            object.__setattr__(handle, "_grade_", Link(self._request, number, label, link.named))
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
