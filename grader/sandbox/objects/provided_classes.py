"""The classes in provided.py, of which each side has its own copy. Both import this module.

An instance crosses as its attributes, and arrives as an instance of the other side's copy. So the
checker runs only the author's code, whatever the student has done to theirs.
"""

from collections.abc import Callable, Collection
from enum import Enum
from itertools import chain
from types import FunctionType, MemberDescriptorType, ModuleType
from typing import Any

from grader.sandbox.mirror.shapes import Parts, Shape
from grader.sandbox.objects import references as refs
from grader.values import PROVIDED, wire

_STATELESS = {"typing", "abc", "collections.abc"}  # modules of bases that add nothing to an object
_METHODS = FunctionType, classmethod, staticmethod
_UNSET = object()


def is_provided(kind: type) -> bool:
    """Whether a class is one that provided.py defines under a name."""
    return kind.__module__ == PROVIDED and "<" not in kind.__qualname__


class ProvidedClasses:
    """Finds this side's classes by name, and says how their objects cross.

    The `stateful` ones keep something outside their objects, such as a count of them, so those
    stay where they were made. Unless it `trusts` the other side, no attribute may hide a method.
    """

    def __init__(self, module: Callable[[], ModuleType], trusts: bool) -> None:
        self._module, self._trusts = module, trusts
        self.stateful: Collection[str] = ()
        self._shapes: dict[type, Shape | None] = {}

    def named(self, name: str) -> Any:
        """Return the class of this name, which may be forged."""
        kind: Any = self._module()
        for part in name.split("."):
            kind = vars(kind)[part]
        if not (isinstance(kind, type) and is_provided(kind)):
            raise wire.Garbled
        return kind

    def shape_of(self, kind: type) -> Shape | None:
        """Return the shape of a class's objects, or None if they don't cross as instances."""
        if kind.__module__ != PROVIDED:
            return None
        if kind not in self._shapes:
            is_plain = self._crosses(kind) and all(map(_is_plain_base, kind.__mro__))
            self._shapes[kind] = _shape(kind, self._trusts) if is_plain else None
        return self._shapes[kind]

    def new_instance(self, name: str) -> tuple[Any, Shape]:
        """Return an instance with no attributes, and its shape."""
        kind = self.named(name)
        if (shape := self.shape_of(kind)) is None:
            raise wire.Garbled
        return object.__new__(kind), shape

    def reference_to(self, value: Any) -> refs.Reference | None:
        """Return what stands for a provided class, enum member or named tuple, or else None."""
        kind: Any = type(value)
        if issubclass(kind, type):
            is_real = self._crosses(value) and (_is_immutable(value) or self.shape_of(value))
            return refs.ProvidedClass(value.__qualname__) if is_real else None
        if not (self._crosses(kind) and _is_immutable(kind)):
            return None
        if isinstance(value, Enum):
            is_member = value.name in kind.__members__  # and not several flags together
            return refs.ProvidedMember(kind.__qualname__, value.name if is_member else value.value)
        return refs.ProvidedTuple(kind.__qualname__, tuple(value))

    def resolve(self, reference: refs.ProvidedReference) -> Any:
        """Return this side's own class, enum member or named tuple."""
        kind = self.named(reference.name)
        match reference:
            case refs.ProvidedClass():
                return kind
            case refs.ProvidedMember(_, key) if issubclass(kind, Enum):
                return kind[key] if isinstance(key, str) else kind(key)
            case refs.ProvidedTuple(_, tuple(values)) if len(values) == len(kind._fields):
                return tuple.__new__(kind, values)
        raise wire.Garbled

    def _crosses(self, kind: type) -> bool:
        if not is_provided(kind) or any(each.__name__ in self.stateful for each in kind.__mro__):
            return False
        try:
            return bool(self.named(kind.__qualname__).__qualname__ == kind.__qualname__)
        except (KeyError, TypeError, wire.Garbled):  # a function has made it, or it was deleted
            return False


def _is_immutable(kind: type) -> bool:
    return issubclass(kind, Enum) or (issubclass(kind, tuple) and hasattr(kind, "_fields"))


def _is_plain_base(base: type) -> bool:
    return base is object or base.__module__ == PROVIDED or base.__module__ in _STATELESS


def _shape(kind: type, trusts: bool) -> Shape:
    """Return the way to read and write an object's attributes, past any code of its class."""
    members = {name: each for base in kind.__mro__[::-1] for name, each in vars(base).items()}
    slots = {name: each for name, each in members.items() if type(each) is MemberDescriptorType}
    methods = {name for name, each in members.items() if isinstance(each, _METHODS)}
    refused = set() if trusts else methods - set(members.get("__dataclass_fields__", ()))
    names_in: Callable[[Any], dict[str, Any]]
    names_in = members["__dict__"].__get__ if "__dict__" in members else lambda _: {}

    def parts(instance: Any) -> Parts:
        found = [*chain.from_iterable(names_in(instance).items())]
        for name, slot in slots.items():
            if (value := _read_slot(slot, instance)) is not _UNSET:
                found += name, value
        return found

    def fill(instance: Any, parts: Parts) -> None:
        given = dict(zip(map(str.__str__, parts[::2]), parts[1::2], strict=True))
        for name, slot in slots.items():
            if name in given:
                slot.__set__(instance, given.pop(name))
            elif _read_slot(slot, instance) is not _UNSET:
                slot.__delete__(instance)
        names = names_in(instance)
        if not refused.isdisjoint(given):
            given = {name: value for name, value in given.items() if name not in refused}
            given |= {name: names[name] for name in refused & names.keys()}
        names.clear()
        names.update(given)

    return Shape(parts, fill, is_ordered=False)


def _read_slot(slot: Any, instance: Any) -> Any:
    try:
        return slot.__get__(instance)
    except AttributeError:
        return _UNSET
