"""The values that a child keeps for a hidden doctest, whose comparisons the grader makes."""

import sys
from collections import Counter, OrderedDict, UserList, UserString, deque
from collections.abc import ItemsView, KeysView, Mapping, Set
from importlib import import_module
from io import BytesIO
from types import BuiltinFunctionType, FunctionType, MethodType
from typing import Any

from grader.sandbox.objects import OPERATORS, viewed
from grader.values import LIBRARIES, wire

_CONSTANTS = type(None), bool, int, float, complex, type(...)
_LONGEST_CONSTANT = 1000
_CONTAINERS = list, tuple, set, frozenset, dict, str, range, deque
_FUNCTIONS = BuiltinFunctionType, FunctionType, MethodType
_MANY_ITEMS = 200  # from which numbers and texts cross as mere copies
_MOST_ITEMS = 50_000  # that are listed in one reply
_OPERATORS = *OPERATORS, "__float__", "__index__", "__iter__", "__getitem__", "__array__"
# An object that inherits its `==` from one of these is compared as the plain value that it holds.
_AS_PLAIN: dict[Any, Any] = {
    Counter: Counter,
    OrderedDict: OrderedDict,
    deque: deque,
    UserList: list,
    UserString: str,
    Mapping: dict,
    Set: set,
    **dict.fromkeys((int, float, complex, str, bytes), wire.plain),
    **dict.fromkeys((tuple, list, dict, set, frozenset), wire.plain),
}


class HeldValues:
    """Values by number. Those that the grader sent have negative numbers, which it chose."""

    def __init__(self) -> None:
        self._values: dict[int, Any] = {}
        self._numbers: dict[int, int] = {}  # by id

    def receive(self, given: str) -> tuple[dict[str, Any] | None, dict[str, Any]]:
        """Return the globals and the local variables that the grader has sent."""
        import pickle

        values = self._values

        class Unpickler(pickle.Unpickler):
            def persistent_load(self, key: int | str) -> Any:
                return import_module(key) if isinstance(key, str) else values[key]

        shared, own, numbered = Unpickler(BytesIO(wire.from_bulk(given))).load()
        values |= numbered
        self._numbers |= {id(value): number for number, value in numbered.items()}
        return shared, own

    def hold(self, value: Any) -> tuple[int, list[wire.Flat] | None]:
        """Keep a value. Return its number and, if it is small and can't change, its copy."""
        number = self._number(value)
        return number, [wire.flatten(value, self._export)] if _is_constant(value) else None

    def items(self, number: int) -> list[Any] | int | None:
        """Return what `ListItems` gives."""
        value = self._values[number]
        is_of_library = type(value).__module__.partition(".")[0] in LIBRARIES
        dimensions = getattr(value, "ndim", 0) if is_of_library else 0
        if not (type(value) in _CONTAINERS or dimensions or viewed(value) is not None):
            return None
        if len(value) > _MANY_ITEMS:
            if dimensions == 1 and value.dtype.kind in "biufc":
                return number
            if {*map(type, value)} <= {*_CONSTANTS, str}:
                return self._number(list(value))
        if len(value) > _MOST_ITEMS:
            return None
        items = list(map(self.hold, value))
        return items if len(wire.pack(items)) < wire.MAX_BYTES // 2 else None

    def copy(self, number: int, keys_only: bool) -> wire.Flat:
        """Return a value's flat form. One that is too large or too deep is only described."""
        value = self._values[number]
        try:
            is_dict = isinstance(value, dict) and type(value).__contains__ is dict.__contains__
            flat = wire.flatten(
                dict.fromkeys(value) if keys_only and is_dict else value, self._export
            )
            if wire.size_without_bulk(wire.pack(wire.flatten(flat))) < wire.MAX_BYTES - 1000:
                return flat
        except wire.WireError:
            pass
        return wire.flatten(wire.Ref(("object", number, True, True)))

    def _number(self, value: Any) -> int:
        if id(value) not in self._numbers:
            number = self._numbers[id(value)] = len(self._values) + 1
            self._values[number] = value
        return self._numbers[id(value)]

    def _export(self, value: Any) -> wire.Ref:
        """Describe what is not plain data, for `HandleTable` in the grader."""
        kind, numpy, pandas = type(value), sys.modules.get("numpy"), sys.modules.get("pandas")
        if value is ...:
            return wire.Ref(("dots",))
        if isinstance(value, type):
            return wire.Ref(("class", self._number(value), str(value.__module__), value.__name__))
        if numpy and isinstance(value, numpy.generic):
            return wire.Ref(("scalar", numpy.asarray(value)))
        if pandas and isinstance(value, pandas.api.extensions.ExtensionDtype):
            return wire.Ref(("dtype", pandas.Series([], dtype=value)))
        if (source := viewed(value)) is not None:
            return wire.Ref(("view", kind.__name__, source))
        owner = next(base for base in kind.__mro__ if "__eq__" in vars(base))
        if owner in _AS_PLAIN:
            return wire.Ref(("inexact", _AS_PLAIN[owner](value)))
        if isinstance(value, KeysView | ItemsView) and owner.__module__ == "builtins":
            return wire.Ref(("inexact", set(value)))
        if numpy and _is_like_an_array(value, numpy, pandas):
            return wire.Ref(("inexact", numpy.asarray(value)))
        if kind in _FUNCTIONS:  # as after `mean = marks.mean`
            return wire.Ref(("object", self._number(value), False, False))
        has_operators = any(
            getattr(kind, name, None) is not getattr(object, name, None) for name in _OPERATORS
        )
        return wire.Ref(("object", self._number(value), owner is not object, has_operators))


def _is_like_an_array(value: Any, numpy: Any, pandas: Any) -> bool:
    """Whether it is a matrix, or an array of pandas' such as `unique` gives."""
    is_of_pandas = pandas is not None and isinstance(value, pandas.api.extensions.ExtensionArray)
    return is_of_pandas or isinstance(value, numpy.matrix)


def _is_constant(value: Any) -> bool:
    kind, numpy = type(value), sys.modules.get("numpy")
    if kind in (str, bytes):
        return len(value) <= _LONGEST_CONSTANT
    if kind is tuple:
        return len(value) <= 10 and all(
            type(item) is not tuple and _is_constant(item) for item in value
        )
    return kind in _CONSTANTS or bool(numpy and isinstance(value, numpy.number | numpy.bool_))
