"""A module that stands for one in another process, so that `import` and `mock.patch` work."""

from types import ModuleType
from typing import Any, Protocol

from grader.sandbox.objects.proxy import Namespace


class RemoteNames(Protocol):
    """The way to the names of the real module. Each kind of module has its own rules for them."""

    def offered(self) -> list[str]:
        """Return the names that `import *` takes, where the module has them."""

    def listed(self) -> list[str]:
        """Return the names that `dir` gives."""

    def doc(self) -> Any: ...

    def get(self, name: str) -> Any: ...

    def set(self, module: "RemoteModule", name: str, value: Any) -> None: ...

    def delete(self, name: str) -> None: ...


class RemoteModule(ModuleType):
    """Passes every use of a name on to its `RemoteNames`. It has no public attribute of its own."""

    __slots__ = ("_grade_names",)
    _grade_names: RemoteNames

    def __init__(self, name: str, names: RemoteNames) -> None:
        super().__init__(name)
        super().__setattr__("_grade_names", names)

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return [each for each in self._grade_names.offered() if hasattr(self, each)]
        return self._grade_names.get(name)

    def __setattr__(self, name: str, value: Any) -> None:
        self._grade_names.set(self, name, value)

    def __delattr__(self, name: str) -> None:
        self._grade_names.delete(name)

    def __dir__(self) -> list[str]:
        return self._grade_names.listed()

    __doc__ = property(lambda self: self._grade_names.doc())
    locals()["__dict__"] = property(lambda self: Namespace(own_names(self), self.__getattr__))


def own_names(module: ModuleType) -> dict[str, Any]:
    """Return the real `__dict__` of a module whose class shows a Namespace in its place."""
    names: dict[str, Any] = vars(ModuleType)["__dict__"].__get__(module)
    return names
