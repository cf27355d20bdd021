"""Making proxies from a child's descriptions of its classes, objects and exceptions."""

import sys
from collections import abc
from collections.abc import Callable, Container
from contextlib import suppress
from types import FunctionType, GeneratorType
from typing import Any

from grader.sandbox.objects.operations import OPERATORS, PLAIN_TYPES, PROTOCOLS, VIEWS
from grader.sandbox.objects.proxy import (
    IMMUTABLE,
    ClassProxy,
    EnumProxy,
    Proxy,
    Request,
    Target,
    forwarders,
    remote_doc,
    target_of,
)
from grader.sandbox.objects.references import ClassInfo, StudentError, StudentObject
from grader.values.wire import Garbled

# Whose exception classes are raised as themselves. Not unittest's: they skip or end a test.
_LIBRARIES = {
    *("builtins", "provided", "binascii", "_csv", "dataclasses", "decimal", "graphlib", "io"),
    *("json.decoder", "queue", "_queue", "re", "statistics", "struct"),
}
# What `inspect.isfunction` and `inspect.isgenerator` look for.
_POSES = {("builtins", kind.__name__): kind for kind in (FunctionType, GeneratorType)}
_PAIRED = {f"__{name}__" for name in ("eq", "lt", "le", "gt", "ge", "add", "sub", "mul")}

_vars = property(lambda this: this._grade_.request("__getattr__", this, "__dict__"))


class ProxyFactory:
    """The proxies of one child, by the numbers that it gave them."""

    def __init__(self, request: Request, classes: Container[str]) -> None:
        self._request = request
        self.classes = classes  # the names of those whose objects take operators
        self.held: dict[int, Any] = {}
        self.declined: str | None = None  # an unnamed class, two of whose objects met an operator

    def for_class(self, description: tuple[Any, ...]) -> Any:
        info = ClassInfo(*description)
        if info.number in self.held:
            return self.held[info.number]
        return _real_class(info.module, info.name) or self._new_class(info)

    def _new_class(self, info: ClassInfo) -> Any:
        number, module, name = info.number, info.module, info.name
        bases = [self.for_class(base) for base in info.bases]
        named = name in self.classes or any(map(_is_named, bases))
        bases = [base for base in dict.fromkeys(bases) if base not in PLAIN_TYPES.values()]
        methods = _all_methods(info)
        members = {
            **{m: self._decline() for m in methods if m in _PAIRED and not named},
            **forwarders([m for m in methods if m in PROTOCOLS or (named and m in OPERATORS)]),
            "_grade_": Target(self._request, number, name, named),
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
        if not any(issubclass(base, Proxy) for base in bases):
            bases.insert(0, Proxy)
        is_enum = module == "enum" or any(isinstance(base, EnumProxy) for base in bases)
        self.held[number] = (EnumProxy if is_enum else ClassProxy)(name, tuple(bases), members)
        if module == "collections.abc" and name in abc.__all__:
            getattr(abc, name).register(self.held[number])
        return self.held[number]

    def _decline(self) -> Callable[..., Any]:
        def decline(this: Any, other: Any) -> Any:
            if type(other) is type(this) and other is not this:
                self.declined = type(this).__name__
            return NotImplemented

        return decline

    def for_object(self, theirs: StudentObject) -> Any:
        if type(theirs.member) is dict:
            return VIEWS[ClassInfo(*theirs.info).name](theirs.member)
        if theirs.number not in self.held:
            kind = self.for_class(theirs.info)
            of_class = target_of(kind)
            if not of_class or issubclass(kind, BaseException):
                raise Garbled
            if type(theirs.inside) in IMMUTABLE:
                proxy = _holding(theirs.inside, kind, of_class)
            else:
                proxy = object.__new__(kind)
            label = f"{of_class.label}.{theirs.member}" if theirs.member else of_class.label.lower()
            target = Target(self._request, theirs.number, label, of_class.named)
            object.__setattr__(proxy, "_grade_", target)
            self.held[theirs.number] = proxy
        return self.held[theirs.number]

    def for_error(self, theirs: StudentError) -> Any:
        kind, args = self.for_class(theirs.info), theirs.args
        error = None
        if not isinstance(kind, ClassProxy):
            with suppress(Exception):
                error = kind(*args)
        if type(error) is not kind:
            native = next(k for k in kind.__mro__ if k.__module__ == "builtins")
            error = native.__new__(kind)
            BaseException.args.__set__(error, tuple(args))  # type: ignore[attr-defined]
        if not isinstance(error, BaseException):
            raise Garbled
        vars(error).update(
            _grade_=Target(self._request, theirs.number, kind.__name__),
            _grade_message=theirs.message,
            _grade_traceback=[tuple(place) for place in theirs.traceback[-50:]],
        )
        self.held[theirs.number] = error
        return error


def _holding(inside: Any, kind: Any, of_class: Target) -> Any:
    """The proxy of a named tuple, say: its plain value, and its own attributes besides."""
    plain_type = type(inside)
    if of_class.named:
        members = forwarders(["__eq__"])
    else:
        members = {name: getattr(plain_type, name) for name in _PAIRED if hasattr(plain_type, name)}
    members |= {"_grade_": of_class, "__hash__": plain_type.__hash__}
    both = type(kind)(kind.__name__, (kind, plain_type), members)
    return plain_type.__new__(both, inside)


def _is_named(kind: type) -> bool:
    target = target_of(kind)
    return target is not None and target.named


class _Doc:
    def __get__(self, instance: Any, owner: Any) -> Any:
        return remote_doc.__get__(owner if instance is None else instance)


def _all_methods(info: ClassInfo) -> list[str]:
    inherited = [method for base in info.bases for method in _all_methods(ClassInfo(*base))]
    return [*info.methods, *inherited]


def _real_class(module: str, name: str) -> type | None:
    if module == "builtins" and name in PLAIN_TYPES:
        return PLAIN_TYPES[name]
    kind = getattr(sys.modules.get(module), name, None) if module in _LIBRARIES else None
    if not (isinstance(kind, type) and issubclass(kind, BaseException)):
        return None
    # The likes of KeyboardInterrupt would stop the grader, and a group can't be rebuilt.
    harmless = issubclass(kind, Exception | SystemExit) and "Group" not in name
    return kind if harmless else Exception
