"""What a check meets in place of a solution, where there is no reference to rehearse it on."""

from collections.abc import Callable
from typing import Any

from grader.sandbox.objects import SPECIAL_METHODS

_MAX_USES = 1000


class RehearsalOver(BaseException):
    """The check has used the placeholder as often as it may."""


class Placeholder:
    """Counts the uses of `anything`, which has every name and passes every comparison."""

    def __init__(self) -> None:
        self.uses = 0
        self.anything = _anything(self.use)

    def use(self, *_: Any, **__: Any) -> Any:
        """Count a use, and return `anything`."""
        self.uses += 1
        if self.uses > _MAX_USES:
            raise RehearsalOver
        return self.anything


def _anything(use: Callable[..., Any]) -> Any:
    """Return an object on which every operation gives what `use` does, where Python allows that."""

    def attribute(this: Any, name: str) -> Any:
        return this.__getattribute__(name) if name.startswith("_") else use()

    members: dict[str, Any] = {
        **dict.fromkeys(SPECIAL_METHODS, use),
        **dict.fromkeys(("__repr__", "__str__", "__format__"), lambda *_: ""),
        "__hash__": object.__hash__,
        "__iter__": lambda _: iter([use()]),
        "__len__": lambda _: len([use()]),
        "__bool__": lambda _: use() is not None,
        "__getattr__": attribute,
    }
    return type("Anything", (), members)()
