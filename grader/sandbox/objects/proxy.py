"""Proxies: what a check holds in place of a student's object, class or exception.

A class of ours stands for each of the student's, so `isinstance` and `pytest.raises` work.
The child describes its classes as it likes, so a description never unlocks more than a student
could get by writing such a class.
"""

import dataclasses
import inspect
import sys
from collections import abc
from collections.abc import Callable, Collection, Container, Mapping
from contextlib import suppress
from functools import partial, partialmethod
from types import FunctionType, GeneratorType
from typing import Any

from grader.sandbox.objects import OPERATORS, PLAIN_TYPES, PROTOCOLS, VIEWS
from grader.sandbox.objects.references import ClassInfo, StudentError, StudentObject
from grader.values import PROVIDED
from grader.values.wire import Garbled, plain

Request = Callable[..., Any]

_PRIVATE = "__", "_pytest", "_grade_", "_hypothesis"
_READABLE_DUNDERS = {
    *("__name__", "__qualname__", "__members__", "__annotations__", "__slots__", "__code__"),
    *("__defaults__", "__dataclass_params__"),
}
# A check that expects text or a set asks it these, and an impostor would answer True.
PREDICATES = {"startswith", "endswith", *(n for n in (*dir(str), *dir(set)) if n.startswith("is"))}
_IMMUTABLE = int, float, complex, str, bytes, tuple, frozenset
# Whose exception classes are raised as themselves. Not unittest's: they skip or end a test.
_LIBRARIES = {
    *("builtins", "provided", "binascii", "_csv", "dataclasses", "decimal", "graphlib", "io"),
    *("json.decoder", "queue", "_queue", "re", "statistics", "struct"),
    *("asyncio.exceptions", "asyncio.queues"),
}
# What `inspect.isfunction` and `inspect.isgenerator` look for.
_POSES = {("builtins", kind.__name__): kind for kind in (FunctionType, GeneratorType)}
_PAIRED = {f"__{name}__" for name in ("eq", "lt", "le", "gt", "ge", "add", "sub", "mul")}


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
        if name in PREDICATES and not self._grade_.named:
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
    """Return enough fields for `dataclasses.asdict`. It reads each, so none may be the proxy's."""
    fields = {}
    for name, is_in_init in this._grade_.request("__dataclass_fields__", this):
        if not plain(name).startswith(("__", "_grade_")):
            field: Any = dataclasses.field(init=bool(is_in_init))
            field.name, field._field_type = plain(name), vars(dataclasses)["_FIELD"]
            fields[field.name] = field
    return fields


class Target:
    """Where a proxy leads: a session's `request`, and an object's number or a function's name.

    It is `named` if the author named its class, so that it takes operators.
    """

    def __init__(self, request: Request, ref: int | str, label: str, named: bool = False) -> None:
        self.request, self.ref, self.label, self.named = request, ref, label, named


def target_of(value: Any) -> Target | None:
    """Return where a value leads, or None if it is no proxy."""
    target: Target | None = None
    if issubclass(type(value), BaseException):
        target = vars(value).get("_grade_")
    elif issubclass(type(value), Proxy):
        target = value._grade_
    return target


def _forward(this: Any, operation: str, /, *args: Any, **kwargs: Any) -> Any:
    request = this._grade_.request
    if operation in ("__eq__", "__ne__") and not isinstance(args[0], Proxy):
        # A student's object never equals plain data. One that holds plain data is that data.
        return getattr(_data_in(this), operation)(args[0])
    if operation == "__exit__":
        swallowed = request(operation, this, *args[:2], None)
        return _may_be_swallowed(args[1]) and bool(swallowed)
    if operation == "__aexit__":
        return _leave_later(request(operation, this, *args[:2], None), args[1])
    if operation == "__await__":
        from grader.sandbox.objects.awaiting import await_remote

        return await_remote(partial(request, operation, this)).__await__()
    return request(operation, this, *args, **kwargs)


def _may_be_swallowed(error: BaseException | None) -> bool:
    """Whether a `with` block may swallow an error. It must never swallow the check's failure."""
    return isinstance(error, Exception) and type(error) is not AssertionError


async def _leave_later(leaving: Any, error: BaseException | None) -> bool:
    return bool(await leaving) and _may_be_swallowed(error)


def _data_in(this: Any) -> Any:
    """Return the plain data that an object holds, or else something that equals nothing."""
    if isinstance(this, _IMMUTABLE):
        return plain(this)
    match getattr(type(this), "_grade_data", ""):
        case "dict":
            return {key: this[key] for key in this}
        case "list":
            return [*this]
        case "set":
            return {*this}
    return object()


def _equal_data(this: Any, other: Any) -> Any:
    return _data_in(this) == (_data_in(other) if isinstance(other, Proxy) else other)


def _forwarders(names: Collection[str]) -> dict[str, Any]:
    """Return special methods that each ask the student's object."""
    return {name: partialmethod(_forward, name) for name in names}


_remote_doc = property(lambda this: this._grade_.request("__getattr__", this, "__doc__"))
_vars = property(lambda this: this._grade_.request("__getattr__", this, "__dict__"))


class FunctionProxy(Proxy):
    """A function that the exercise names. It is looked up at each call, so it survives a reload.

    `module:name` is a library's function, run on the student's side.
    """

    __doc__ = _remote_doc

    def __init__(self, request: Request, name: str) -> None:
        vars(self)["_grade_"] = Target(request, name, name)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._grade_.request("__call__", self, *args, **kwargs)


class Namespace(dict[str, Any]):
    """The `__dict__` of a remote class or module. A patch looks in it for what to put back."""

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


def _class_namespace(cls: Any) -> Namespace:
    def theirs(name: str) -> Any:
        request = cls._grade_.request
        return request("__getitem__", request("__getattr__", cls, "__dict__"), name)

    return Namespace(vars(type)["__dict__"].__get__(cls), theirs)


def _subclassed_by_test(cls: Any) -> str | None:
    """Return the name of the student's class that a test's own class inherits from, if it is one.

    Only a use of it is refused, so that a file with such a class can run its other tests.
    """
    if "_grade_" in vars(type)["__dict__"].__get__(cls):
        return None
    return str(cls._grade_.label)


class ClassProxy(Proxy, type):
    """Stands for a class. Calling, indexing or iterating over it reaches the student's."""

    locals()["__dict__"] = property(_class_namespace)

    def __call__(cls, /, *args: Any, **kwargs: Any) -> Any:
        if base := _subclassed_by_test(cls):
            cls._grade_.request("refuse", f"A test can't subclass the student's class {base}.")
        # A test's double may search the stack to learn whether the student's __init__ called it.
        code = _forward.__code__.replace(co_name="__init__", co_filename=cls._grade_file)
        return FunctionType(code, globals())(cls, "__call__", *args, **kwargs)

    def __bool__(cls) -> bool:
        return True

    def __instancecheck__(cls, thing: Any) -> bool:
        is_provided_itself = cls._grade_pose and cls._grade_pose.__module__ == PROVIDED
        return super().__instancecheck__(thing) or bool(
            is_provided_itself and isinstance(thing, cls._grade_pose)
        )


class EnumProxy(ClassProxy):
    """Stands for an enum, which can be iterated over and indexed."""

    locals().update(_forwarders(["__iter__", "__len__", "__getitem__", "__reversed__"]))


class ProxyFactory:
    """Makes proxies from a child's descriptions, and holds them by the numbers that it gave."""

    def __init__(self, request: Request, classes: Container[str]) -> None:
        self._request = request
        self.classes = classes  # the names of those whose objects take operators
        self.held: dict[int, Any] = {}
        self.declined: str | None = None  # an unnamed class, two of whose objects met an operator
        self.provided_class: Callable[[str], type] | None = (
            None  # by name, where this side has them
        )

    def for_class(self, description: tuple[Any, ...]) -> Any:
        """Return the proxy of a class, or the real class where it is a harmless built-in one."""
        info = ClassInfo(*description)
        if info.number in self.held:
            return self.held[info.number]
        return _real_class(info.module, info.name) or self._new_class(info)

    def _new_class(self, info: ClassInfo) -> Any:
        number, module, name = info.number, info.module, info.name
        bases = [self.for_class(base) for base in info.bases]
        named = name in self.classes or any(map(_is_named, bases))
        bases = [base for base in dict.fromkeys(bases) if base not in PLAIN_TYPES.values()]
        methods = [method for each in info.lineage() for method in each.methods]
        members = {
            **{m: self._decline() for m in methods if m in _PAIRED and not named},
            **_forwarders([m for m in methods if m in PROTOCOLS or (named and m in OPERATORS)]),
            "_grade_": Target(self._request, number, name, named),
            "_grade_file": f"<{module}.py>",
            "_grade_data": info.data,
            "_grade_pose": None,
            "__doc__": _Doc(),
            "__dict__": _vars,
            "__module__": "submission",
        }
        if any(issubclass(base, BaseException) for base in bases):
            members["__str__"] = lambda this: vars(this).get("_grade_message", "")
            members["__dict__"] = vars(BaseException)["__dict__"]
            members.pop("__repr__", None)
        elif provided := self._as_provided(info):
            members["_grade_pose"] = provided
        if pose := members["_grade_pose"] or _POSES.get((module, name)):
            members["__class__"] = property(lambda _: pose)
        if info.data and not named:
            members["__eq__"] = _equal_data
        if not named:
            members["__hash__"] = object.__hash__
        if not any(issubclass(base, Proxy) for base in bases):
            bases.insert(0, Proxy)
        is_enum = module == "enum" or any(isinstance(base, EnumProxy) for base in bases)
        self.held[number] = (EnumProxy if is_enum else ClassProxy)(name, tuple(bases), members)
        if module == "collections.abc" and name in abc.__all__:
            getattr(abc, name).register(self.held[number])
        if info.data == "dict":
            abc.Mapping.register(self.held[number])
        return self.held[number]

    def _as_provided(self, info: ClassInfo) -> type | None:
        """Return a class that inherits from the same provided class, for `isinstance` to see."""
        base = next((each for each in info.lineage() if each.module == PROVIDED), None)
        if base is None or self.provided_class is None:
            return None
        with suppress(Exception):  # it may not be there by that name, or may take no subclass
            real = self.provided_class(base.name)
            if not issubclass(real, _IMMUTABLE):
                return real if base == info else type(info.name, (real,), {})
        return None

    def _decline(self) -> Callable[..., Any]:
        """Return an operator that declines, and notes that naming the class would have helped."""

        def decline(this: Any, other: Any) -> Any:
            if type(other) is type(this) and other is not this:
                self.declined = type(this).__name__
            return NotImplemented

        return decline

    def for_object(self, theirs: StudentObject) -> Any:
        """Return the proxy of an object: the same one each time."""
        if isinstance(theirs.member, dict):
            return VIEWS[ClassInfo(*theirs.info).name](theirs.member)
        if theirs.number not in self.held:
            kind = self.for_class(theirs.info)
            of_class = target_of(kind)
            if not of_class or issubclass(kind, BaseException):
                raise Garbled
            if type(theirs.inside) in _IMMUTABLE:
                proxy = _holding(theirs.inside, kind, of_class)
            else:
                proxy = object.__new__(kind)
            label = f"{of_class.label}.{theirs.member}" if theirs.member else of_class.label.lower()
            target = Target(self._request, theirs.number, label, of_class.named)
            object.__setattr__(proxy, "_grade_", target)
            self.held[theirs.number] = proxy
        if theirs.info[1:3] == ("builtins", "coroutine"):
            from grader.sandbox.objects.awaiting import as_coroutine

            return as_coroutine(self.held[theirs.number])
        return self.held[theirs.number]

    def for_error(self, theirs: StudentError) -> Any:
        """Return an exception that can be raised here, and that leads to the student's."""
        kind, args = self.for_class(theirs.info), theirs.args
        error = None
        # A provided class's `__init__` need not take what it passes on, and has run already.
        if not isinstance(kind, ClassProxy) and kind.__module__ != PROVIDED:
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
    """Return a proxy that is also its plain value, as for a named tuple or an IntEnum."""
    plain_type = type(inside)
    if of_class.named:
        members = _forwarders(["__eq__"])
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
        return _remote_doc.__get__(owner if instance is None else instance)


def _real_class(module: str, name: str) -> type | None:
    if module == "builtins" and name in PLAIN_TYPES:
        return PLAIN_TYPES[name]
    kind = getattr(sys.modules.get(module), name, None) if module in _LIBRARIES else None
    if not (isinstance(kind, type) and issubclass(kind, BaseException)):
        return None
    # The likes of KeyboardInterrupt would stop the grader, and a group can't be rebuilt.
    harmless = issubclass(kind, Exception | SystemExit) and "Group" not in name
    return kind if harmless else Exception
