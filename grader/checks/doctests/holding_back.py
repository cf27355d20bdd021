"""Examples such as `np.isclose(mean, 3.5)`, whose answer is in their source.

The child is asked only for `mean`, and the comparison is made here, in a checker.
"""

import ast
import math
import re
from collections.abc import Callable
from importlib import import_module
from typing import Any

from grader.checks.doctests.entry import Example
from grader.checks.doctests.remote import RemoteDoctest
from grader.sandbox.operations.doctests import Shown

_NUMPY = r"(np|numpy)\."
_COMPARES = re.compile(
    rf"math\.isclose|{_NUMPY}(isclose|allclose|array_equal|array_equiv|testing\.assert_\w+)"
)
_SUMS_UP = re.compile(rf"all|any|bool|{_NUMPY}(all|any)")
_ABSOLUTE = re.compile(rf"abs|{_NUMPY}abs")
_BUILDS = re.compile(rf"set|frozenset|list|tuple|make_array|{_NUMPY}(array|arange|float64|int64)")
_CONSTANT = re.compile(rf"(math\.|{_NUMPY})(pi|e|inf|nan)")
_READS_ANY_NAME = {"vars", "globals", "locals", "dir", "eval", "exec"}
_UNFIT = ArithmeticError, AssertionError, AttributeError, LookupError, TypeError, ValueError
_VERDICTS = "True\n", "False\n", "np.True_\n", "np.False_\n"
_ASK, _WITH_METHODS = "__ask__", "__with_methods__"


class _StudentRaised(Exception):
    def __init__(self, exception: str) -> None:
        self.exception = exception


class HoldingBack:
    """Runs examples as a RemoteDoctest does, but keeps what they compare with."""

    def __init__(self, remote: RemoteDoctest) -> None:
        self._remote = remote
        self._kept: dict[str, ast.expr] = {}  # after `expected = [1, 2]`
        self._output = ""

    def run(self, example: Example) -> Shown:
        """Return what the example would have shown in the child."""
        statements = ast.parse(example.source).body if example.exception is None else []
        match statements:
            case [ast.Assign([ast.Name(name)], value)] if known := self._known(value):
                self._kept[name] = known
                return Shown("", None)
            case [ast.Assert(test)] if split := self._split(test):
                return self._compare(split, _as_assertion)
            case [ast.Expr(value)] if example.want in ("", *_VERDICTS):
                if split := self._split(value):
                    return self._compare(split, _as_output)
        self._send_kept_names(example.source)
        return self._remote.run(example.source)

    def _compare(self, split: ast.expr, show: Callable[[Any], str]) -> Shown:
        source, self._output = ast.unparse(split), ""
        names = {_ASK: self._ask, _WITH_METHODS: _with_methods, "math": math}
        if re.search(rf"\b({_NUMPY}|make_array)", source):
            numpy = import_module("numpy")
            names |= {"np": numpy, "numpy": numpy, "make_array": lambda *xs: numpy.array(xs)}
        try:
            shown = show(eval(source, names))  # only what `_split` lets through
        except _StudentRaised as raised:
            return Shown(self._output, raised.exception)
        except _UNFIT as error:
            return Shown(self._output, f"{type(error).__name__}: {error}".removesuffix(": ") + "\n")
        return Shown(self._output + shown, None)

    def _ask(self, source: str) -> Any:
        self._send_kept_names(source)
        shown = self._remote.evaluate(source)
        self._output += shown.output
        if shown.exception is not None:
            raise _StudentRaised(shown.exception)
        return self._remote.value()

    def _send_kept_names(self, source: str) -> None:
        """Define in the child those of the kept names that it needs to run this source."""
        words = set(re.findall(r"\w+", source))
        for name in list(self._kept):
            if name in words or words & _READS_ANY_NAME:
                self._remote.run(f"{name} = {ast.unparse(self._kept.pop(name))}\n")

    def _known(self, node: ast.expr) -> ast.expr | None:
        """Return the node with kept names written out, or None if it needs the student's code."""
        if not self._is_known(node):
            return None
        kept = self._kept

        class WriteOut(ast.NodeTransformer):
            def visit_Name(self, name: ast.Name) -> ast.expr:
                return kept.get(name.id, name)

        written: ast.expr = WriteOut().visit(ast.parse(ast.unparse(node), mode="eval").body)
        return written

    def _is_known(self, node: ast.expr | None) -> bool:
        match node:
            case ast.Constant(value):
                return value is not ...
            case ast.Name(name):
                return name in self._kept
            case ast.Attribute():
                return bool(_CONSTANT.fullmatch(ast.unparse(node)))
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                return all(map(self._is_known, items))
            case ast.Dict(keys, values):
                return all(map(self._is_known, [*keys, *values]))
            case ast.UnaryOp(operand=operand):
                return self._is_known(operand)
            case ast.BinOp(left, _, right):
                return self._is_known(left) and self._is_known(right)
            case ast.Call(function, args, []) if _BUILDS.fullmatch(ast.unparse(function)):
                return all(map(self._is_known, args))
        return False

    def _split(self, node: ast.expr) -> ast.expr | None:
        """Rewrite the student's parts as questions to the child. None if that hides nothing."""
        match node:
            case ast.Compare(left, operators, others) if self._can_compare(node):
                if operands := self._operands([left, *others]):
                    return ast.Compare(operands[0], operators, operands[1:])
            case ast.BoolOp(operator, values) if any(map(self._split, values)):
                return ast.BoolOp(operator, list(map(self._operand, values)))
            case ast.UnaryOp(ast.Not(), operand) if inner := self._split(operand):
                return ast.UnaryOp(ast.Not(), inner)
            case ast.Call():
                return self._split_call(node)
        return None

    def _split_call(self, call: ast.Call) -> ast.expr | None:
        name = ast.unparse(call.func)
        match call:
            case ast.Call(_, args, keywords) if _COMPARES.fullmatch(name):
                is_spread = any(isinstance(arg, ast.Starred) for arg in args)
                if not is_spread and (operands := self._operands(args)):
                    options = [ast.keyword(k.arg, self._operand(k.value)) for k in keywords]
                    return ast.Call(call.func, operands, options)
            case ast.Call(_, [ast.BinOp(left, ast.Sub(), right)], []) if _ABSOLUTE.fullmatch(name):
                if operands := self._operands([left, right]):
                    return ast.Call(call.func, [ast.BinOp(operands[0], ast.Sub(), operands[1])], [])
            case ast.Call(_, [argument], []) if _SUMS_UP.fullmatch(name):
                if inner := self._split(argument):
                    return ast.Call(call.func, [inner], [])
            case ast.Call(ast.Attribute(owner, "all" | "any" as method), [], []):
                if inner := self._split(owner):
                    wrapped = ast.Call(ast.Name(_WITH_METHODS), [inner], [])
                    return ast.Call(ast.Attribute(wrapped, method), [], [])
        return None

    def _can_compare(self, node: ast.Compare) -> bool:
        """Whether copies would compare as the originals do.

        Identity doesn't survive a copy, a container may be any object, and a dtype is an object.
        """
        for operator, right in zip(node.ops, node.comparators, strict=True):
            is_search = isinstance(operator, ast.In | ast.NotIn) and not self._is_known(right)
            if is_search or isinstance(operator, ast.Is | ast.IsNot):
                return False
        return "dtype" not in ast.unparse(node)

    def _operands(self, nodes: list[ast.expr]) -> list[ast.expr] | None:
        """Rewrite the operands, or return None unless some are known here and some are not."""
        known = [self._is_known(node) for node in nodes]
        return list(map(self._operand, nodes)) if any(known) and not all(known) else None

    def _operand(self, node: ast.expr) -> ast.expr:
        question = ast.Call(ast.Name(_ASK), [ast.Constant(ast.unparse(node))], [])
        return self._known(node) or self._split(node) or question


def _with_methods(value: Any) -> Any:
    """Give a bool NumPy's `.all()` and `.any()`, which were lost as the number crossed."""
    return import_module("numpy").bool_(value) if type(value) is bool else value


def _as_output(value: Any) -> str:
    return "" if value is None else f"{value!r}\n"


def _as_assertion(value: Any) -> str:
    if not value:
        raise AssertionError
    return ""
