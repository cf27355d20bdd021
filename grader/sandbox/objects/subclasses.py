"""Imitating the other side's subclass of a list, a dict or a set. Both sides import this module.

The imitation is a real container, whose items are mirrored. Only what the subclass adds or
overrides is asked of the original.
"""

from collections.abc import Callable, Collection
from functools import partialmethod
from typing import Any

Use = Callable[..., Any]  # takes a special method's name, the imitation and the arguments


def overridden(kind: type, base: type, special: Collection[str]) -> tuple[str, ...]:
    """Return the base's public methods, and those of the special ones, that a class overrides."""
    names = {name for each in kind.__mro__ if each not in base.__mro__ for name in vars(each)}
    if "__missing__" in names:
        names.add("__getitem__")
    public = {name for name in names if name[0] != "_" and hasattr(base, name)}
    return tuple(sorted(public | {name for name in names & {*special} if getattr(kind, name)}))


def is_imitation(kind: type) -> bool:
    return "_grade_original" in vars(kind)


class Imitator:
    """Makes imitations, and one class for each description."""

    def __init__(self, use: Use) -> None:
        self._use = use
        self._classes: dict[tuple[Any, ...], Any] = {}

    def imitate(self, base: Any, name: str, methods: tuple[str, ...]) -> Any:
        """Return an empty container that passes these methods on, and its other attributes."""
        key = base, name, methods
        if key not in self._classes:
            self._classes[key] = self._new_class(*key)
        imitation = base.__new__(self._classes[key])
        object.__setattr__(imitation, "_grade_original", object.__hash__(imitation))
        return imitation

    def _new_class(self, base: type, name: str, methods: tuple[str, ...]) -> type:
        def forward(this: Any, method: str, /, *args: Any, **kwargs: Any) -> Any:
            if not _has_original(this):
                return getattr(base, method)(this, *args, **kwargs)
            if method.startswith("__"):
                return self._use(method, this, *args, **kwargs)
            return self._use("__getattr__", this, method)(*args, **kwargs)

        def get(this: Any, attribute: str) -> Any:
            if attribute.startswith("_") or not _has_original(this):
                raise AttributeError(f"{name!r} object has no attribute {attribute!r}")
            return self._use("__getattr__", this, attribute)

        def put(this: Any, attribute: str, value: Any) -> None:
            if attribute.startswith("_") or not _has_original(this):
                object.__setattr__(this, attribute, value)
            else:
                self._use("__setattr__", this, attribute, value)

        members: dict[str, Any] = {method: partialmethod(forward, method) for method in methods}
        members |= {"__getattr__": get, "__setattr__": put, "_grade_original": None}
        return type(name, (base,), members)


def _has_original(imitation: Any) -> bool:
    """Whether it stands for a container of the other side's. A copy of it does not."""
    return bool(imitation._grade_original == object.__hash__(imitation))
