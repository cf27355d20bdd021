"""Making one comparison here, on copies of the student's values."""

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from numbers import Number
from types import CodeType
from typing import Any

from grader.checks.doctests.holding_back.handles import Copied, Handle, HandleTable
from grader.sandbox.objects import viewed

_SCALARS = {bool, int, float, str}
_MEMBERS = "[name for name in dir(type(_0)) if getattr(type(_0), name, None) is not None]"


@dataclass(frozen=True, eq=False)
class Operator:
    """One operator or call of an example, as a template such as `_0 == _1`."""

    node: ast.expr
    compares: bool  # an operand may be the answer. Otherwise it only passes a verdict on
    changes: bool = False  # it changes its first operand, as `append` does

    @cached_property
    def source(self) -> str:
        return ast.unparse(self.node)

    @cached_property
    def code(self) -> CodeType:
        return compile(self.source, "<example>", "eval")

    def on(self, values: list[Any]) -> Any:
        return eval(self.code, {f"_{at}": value for at, value in enumerate(values)})


class Comparer:
    """Applies operators to values, any of which may be handles.

    An object that has operators of its own can only be compared in the child. Where that would show
    it plain data, `may_send` is asked first. `refuse` ends the check.
    """

    def __init__(
        self,
        table: HandleTable,
        may_send: Callable[[Operator], bool],
        refuse: Callable[[], BaseException],
    ) -> None:
        self._table, self._may_send, self._refuse = table, may_send, refuse

    def apply(self, operator: Operator, operands: list[Any]) -> Any:
        """Return what an operator gives."""
        table = self._table
        if all(type(each) in _SCALARS or isinstance(each, Number) for each in operands):
            return operator.on(operands)  # at once, since a loop may do this very often
        if operator.changes:
            if table.handles_in(operands[0]):
                return table.apply(operator.source, *operands)
            return operator.on(operands)
        if _is_about_a_function(operator, operands):
            return table.apply(operator.source, *operands)
        match operator.source, operands:
            case "_0 is _1" | "_0 is not _1", _:
                return self._is_same(*operands) == (operator.source == "_0 is _1")
            case "_0(_1, _2)", [function, value, kinds] if function is isinstance:
                return self.is_instance(value, kinds)
        is_search = operator.source in ("_0 in _1", "_0 not in _1")
        if not is_search:  # a generator of ours may yield handles
            operands = [list(each) if _is_lazy(each) else each for each in operands]
        elif viewed(operands[1]) is not None:  # which could not be sent
            operands = [operands[0], list(operands[1])]
        copies = [table.copy(each, is_search and at == 1) for at, each in enumerate(operands)]
        if is_search and self._can_walk(copies):
            return self._search(copies[0].value, copies[1].value) == (operator.source == "_0 in _1")
        if not operator.compares:
            if all(each.is_exact and not each.objects for each in copies):
                return operator.on([each.value for each in copies])
            return table.apply(operator.source, *operands)
        # Whatever the child names as a function to compare with is never called here.
        is_theirs = operator.source.startswith("_0(") and isinstance(operands[0], Handle)
        if is_theirs or _needs_objects(operator, copies):
            if _shows_no_data(operator, copies) or self._may_send(operator):
                return table.apply(operator.source, *operands)
            raise self._refuse()
        try:
            return operator.on([each.value for each in copies])
        except (AttributeError, TypeError):  # which the original's own class might not have raised
            if all(each.is_exact for each in copies) or not self._may_send(operator):
                raise
        return table.apply(operator.source, *operands)

    def is_instance(self, value: Any, kinds: Any) -> bool:
        """Do `isinstance`. The child names the value's classes, and is not told what is wanted."""
        table = self._table
        value, wanted = table.current(value), table.copy(kinds)
        if wanted.objects:
            return bool(table.apply("isinstance(_0, _1)", value, kinds))
        if not isinstance(value, Handle) or value.is_constant:
            return isinstance(value.value if isinstance(value, Handle) else value, wanted.value)
        lineage = table.copy(table.apply("type(_0).__mro__[:-1]", value)).value
        if any(isinstance(kind, type) and issubclass(kind, wanted.value) for kind in lineage):
            return True
        # The likes of `Iterable` go by a class's methods.
        names = table.copy(table.apply(_MEMBERS, value)).value
        methods = {"__hash__": None} | {n: _method for n in names if n in _BY_STRUCTURE}
        return issubclass(type("Alike", (), methods), wanted.value)

    def _is_same(self, first: Any, second: Any) -> bool:
        table = self._table
        first, second = table.identity(first), table.identity(second)
        if first is second:
            return True
        return self._if_single(first) is self._if_single(second)

    def _if_single(self, value: Any) -> Any:
        """Return our own None, True, class or dtype for a handle to the child's."""
        if not isinstance(value, Handle):
            return value
        if value.is_constant:
            return value.value
        is_single = self._table.apply("isinstance(_0, type) or hasattr(_0, 'isbuiltin')", value)
        return self._table.copy(value).value if is_single else value

    def _can_walk(self, copies: list[Copied]) -> bool:
        """Whether `in` would only walk through the container, as with a generator."""
        sought, container = copies
        if any(each.has_equality for each in sought.objects):
            return False
        if isinstance(container.value, Handle):
            return not self._table.apply("hasattr(_0, '__contains__')", container.value)
        return _is_lazy(container.value)

    def _search(self, sought: Any, container: Any) -> bool:
        for item in map(self._table.copy, container):
            if any(each.has_equality for each in item.objects):
                raise self._refuse()
            if item.value is sought or item.value == sought:
                return True
        return False


_BY_STRUCTURE = {
    f"__{name}__"
    for name in (
        *("abs", "aiter", "anext", "await", "bytes", "call", "complex", "contains", "float"),
        *("hash", "index", "int", "iter", "len", "next", "reversed", "round"),
    )
} | {"send", "throw", "close"}


def _method() -> None:
    """Stand for a method of the student's class."""


def _is_lazy(value: Any) -> bool:
    return isinstance(value, Iterator) and not isinstance(value, Handle)


def _is_about_a_function(operator: Operator, operands: list[Any]) -> bool:
    """Whether it compares a value of the child's with a function, such as `len`."""
    if operator.source not in ("_0 is _1", "_0 is not _1", "_0 == _1", "_0 != _1"):
        return False
    is_function = (callable(each) and not isinstance(each, type) for each in operands)
    return any(is_function) and any(isinstance(each, Handle) for each in operands)


def _needs_objects(operator: Operator, copies: list[Copied]) -> bool:
    """Whether the result depends on code of an object that has no copy."""
    objects = [each for copy in copies for each in copy.objects]
    if operator.source in ("_0 == _1", "_0 != _1"):
        return any(each.has_equality for each in objects)
    if operator.source in ("_0 in _1", "_0 not in _1"):
        return isinstance(copies[1].value, Handle) or any(each.has_equality for each in objects)
    is_called = isinstance(operator.node, ast.Call) and isinstance(copies[0].value, Handle)
    return is_called or any(each.has_operators for each in objects)


def _shows_no_data(operator: Operator, copies: list[Copied]) -> bool:
    """Whether only the student's objects are compared, or one is only said not to be missing."""
    data = [each.value for each in copies if not (each.objects or callable(each.value))]
    if operator.source == "_0 != _1":
        data = [value for value in data if value is not None and value is not ...]
    return not data
