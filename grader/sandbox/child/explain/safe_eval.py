"""The values of the expressions on a line, worked out without running any of the student's code."""

import ast
import operator
from collections.abc import Callable, Iterable, Iterator
from types import FrameType, ModuleType
from typing import Any

from grader.sandbox.child.explain.outline import last_line
from grader.sandbox.child.explain.safe_repr import base_of, length_of, safe_repr

UNKNOWN = object()
SEQUENCES = list, tuple, str, bytes

_KEYS = str, int, float, bool, bytes, type(None)
_ARITHMETIC: dict[type, Callable[[int, int], int]] = {ast.Add: operator.add, ast.Sub: operator.sub}
_MOST_VALUES = 5


class SafeEvaluator:
    """An evaluator of one line's expressions, in the frame that runs them."""

    def __init__(self, frame: FrameType, expressions: Iterable[ast.expr], line: int) -> None:
        self._expressions, self._line = list(expressions), line
        self._locals = dict(frame.f_locals)
        self._globals = frame.f_globals
        code = frame.f_code
        self._local_names = {*code.co_varnames, *code.co_cellvars, *code.co_freevars}
        if not code.co_name.startswith("<"):
            # Outside a comprehension or a lambda, its variables' names mean something else.
            self._locals |= dict.fromkeys(self._inner_names(), UNKNOWN)

    def nodes(self) -> Iterator[ast.AST]:
        """Yield every node of the expressions."""
        for expression in self._expressions:
            yield from ast.walk(expression)

    def values(self, first: Iterable[str] = ()) -> list[str]:
        """Return a few values worth showing, each as `name = value`, after those in `first`."""
        found = [*first, *(text for node in self._expressions for text in self._values_in(node))]
        return list(dict.fromkeys(found))[:_MOST_VALUES]

    def value(self, node: ast.AST) -> Any:
        """Return a node's value, or UNKNOWN if it has none or only running code could tell."""
        match node:
            case ast.Constant(constant):
                return constant
            case ast.Name(name):
                is_local = name in self._locals or name in self._local_names
                return (self._locals if is_local else self._globals).get(name, UNKNOWN)
            case ast.Attribute(owner, name):
                return attributes_of(self.value(owner)).get(name, UNKNOWN)
            case ast.Subscript(container, key):
                return _item(self.value(container), self.value(key))
            case ast.Call(ast.Name("len") as function, [sized]) if self.value(function) is UNKNOWN:
                length = length_of(self.value(sized))
                return UNKNOWN if length is None else length
            case ast.UnaryOp(ast.USub(), operand) if type(number := self.value(operand)) is int:
                return -number
            case ast.BinOp(left, sign, right) if type(sign) in _ARITHMETIC:
                numbers = self.value(left), self.value(right)
                if all(type(number) is int for number in numbers):
                    return _ARITHMETIC[type(sign)](*numbers)
        return UNKNOWN

    def _values_in(self, node: ast.AST) -> Iterator[str]:
        """Yield the values in a node, preferring `pair["a"]` to `pair` where both are known."""
        if isinstance(node, ast.expr) and not node.lineno <= self._line <= last_line(node):
            return
        if isinstance(node, ast.Name | ast.Attribute | ast.Subscript | ast.Call):
            value = self.value(node)
            if value is not UNKNOWN and self._is_worth_showing(node, value):
                yield f"{ast.unparse(node)} = {safe_repr(value)}"
                if isinstance(node, ast.Subscript):
                    yield from self._values_in(node.slice)
                return
        for child in ast.iter_child_nodes(node):
            yield from self._values_in(child)

    def _is_worth_showing(self, node: ast.expr, value: Any) -> bool:
        if isinstance(node, ast.Name) and node.id in self._locals:
            return not safe_repr(value).endswith(" object>")
        return not (callable(value) or safe_repr(value).endswith(" object>"))

    def _inner_names(self) -> Iterator[str]:
        for node in self.nodes():
            if isinstance(node, ast.arg):
                yield node.arg
            elif isinstance(node, ast.comprehension):
                yield from (name.id for name in ast.walk(node.target) if isinstance(name, ast.Name))


def attributes_of(value: Any) -> dict[str, Any]:
    """Return the attributes stored on an object. A class's or a module's don't count as data."""
    if value is UNKNOWN or base_of(value, (type, ModuleType)):
        return {}
    try:
        attributes = object.__getattribute__(value, "__dict__")
    except AttributeError:
        return {}
    return attributes if type(attributes) is dict else {}


def _item(container: Any, key: Any) -> Any:
    if base_of(container, (dict,)) and type(key) in _KEYS:
        return dict.get(container, key, UNKNOWN)
    base = base_of(container, SEQUENCES)
    if base and type(key) is int and -base.__len__(container) <= key < base.__len__(container):
        return base.__getitem__(container, key)
    return UNKNOWN
