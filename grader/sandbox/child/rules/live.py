"""Walking only the code that can run: not what is under `if False:`, or after a `return`."""

import ast
import operator
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

from grader.pysource import name_bound_by, parse

_LONG = 200  # items. The constants of a pasted table tell nothing, and would take much memory
_JUMPS = ast.Return, ast.Raise, ast.Break, ast.Continue
_NOT_CODE = "annotation", "returns", "type_params", "ctx", "op", "ops"
_COMPARISONS: dict[type, Callable[[Any, Any], bool]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


class LiveCode:
    """The code of one file that can run, when its `__name__` is as given."""

    def __init__(self, tree: ast.Module, module_name: str) -> None:
        self._tree = tree
        self._constants: dict[str, object] = {"__name__": module_name, **_switches(tree)}

    def top_level(self) -> Iterator[ast.stmt]:
        """Yield the file's statements. Grading goes on after one that raises."""
        for statement in self._tree.body:
            yield from self.statements([statement])

    def statements(self, body: list[ast.stmt]) -> Iterator[ast.stmt]:
        """Yield the statements of a block that do something, with each settled `if` opened up."""
        pending = body[::-1]
        while pending:
            match statement := pending.pop():
                case ast.Pass() | ast.Expr(ast.Constant()) | ast.AnnAssign(value=None):
                    pass
                case ast.If(test, then, otherwise) if (truth := self._truth(test)) is not None:
                    pending += reversed(then if truth else otherwise)
                case ast.While(test, _, otherwise) if self._truth(test) is False:
                    pending += reversed(otherwise)
                case _:
                    yield statement
                    if _always_jumps([statement]):
                        return

    def children(self, node: ast.AST) -> Iterator[ast.AST]:
        """Yield the nodes that can run as a part of this one. Annotations don't count."""
        if isinstance(node, ast.IfExp) and (truth := self._truth(node.test)) is not None:
            yield node.body if truth else node.orelse
            return
        for field, value in ast.iter_fields(node):
            items = value if isinstance(value, list) else [value]
            if items and isinstance(items[0], ast.stmt):
                yield from self.statements(items)
            elif len(items) > _LONG and field in ("elts", "keys", "values"):
                yield from (
                    each
                    for each in items
                    if isinstance(each, ast.AST) and type(each) is not ast.Constant
                )
            elif field not in _NOT_CODE:
                for item in items:
                    if isinstance(item, ast.AST):
                        yield item
                    if isinstance(node, ast.BoolOp) and self._settles(node, item):
                        break
        for spelt in _spelt_out(node):
            for each in ast.walk(spelt):
                ast.copy_location(each, node)
            yield spelt

    def _truth(self, test: ast.expr) -> bool | None:
        """Return how a test comes out, or None if that depends on the run."""
        match test:
            case ast.UnaryOp(ast.Not(), operand) if not isinstance(operand, ast.UnaryOp):
                return None if (truth := self._truth(operand)) is None else not truth
            case ast.BoolOp(how, operands):
                truths = map(self._truth, operands)
                is_or = isinstance(how, ast.Or)
                return next((each for each in truths if each is not (not is_or)), not is_or)
        with suppress(KeyError, TypeError):
            if isinstance(test, ast.Compare) and len(test.ops) == 1:
                sides = self._constant(test.left), self._constant(test.comparators[0])
                return _COMPARISONS[type(test.ops[0])](*sides)
            return bool(self._constant(test))
        return None

    def _settles(self, chain: ast.BoolOp, operand: ast.expr) -> bool:
        return self._truth(operand) is isinstance(chain.op, ast.Or)

    def _constant(self, node: ast.expr) -> object:
        """Return an expression's one value, or raise KeyError."""
        if isinstance(node, ast.Constant) and node.value is not ...:
            return node.value
        return self._constants[getattr(node, "id", "")]


def _always_jumps(block: list[ast.stmt]) -> bool:
    """Return whether a block is never run to its end, as when both sides of an `if` return."""
    while block:  # a long chain of `elif` would be too deep for recursion
        match block[-1]:
            case ast.If(_, then, block) if _always_jumps(then):
                continue
            case ast.Try(body, handlers, otherwise):
                ways = [body + otherwise, *(handler.body for handler in handlers)]
                return all(map(_always_jumps, ways))
            case ast.While(ast.Constant(True)) as loop:
                return not any(isinstance(node, ast.Break) for node in ast.walk(loop))
            case last:
                return isinstance(last, _JUMPS)
    return False


def _switches(tree: ast.Module) -> dict[str, int]:
    """Return the names like `DEBUG = False` or `debug = 0`, which the file sets nowhere else."""
    found = {}
    bodies = [each.body for each in tree.body if isinstance(each, ast.FunctionDef)]
    for statement in chain(tree.body, *bodies):
        match statement:
            case ast.Assign([ast.Name(name)], ast.Constant(int(value))) if value in (0, 1):
                found[name] = value
    nodes = ast.walk(tree) if found else ()
    bound = Counter(
        node.arg if isinstance(node, ast.arg) else name_bound_by(node) for node in nodes
    )
    return {name: value for name, value in found.items() if bound[name] == 1}


def _spelt_out(node: ast.AST) -> list[ast.AST]:
    """Return the code that a text stands for, as in `getattr(xs, "sort")` or `eval("sorted")`."""
    match node:
        case ast.Call(ast.Name("getattr"), [ast.Name(owner), ast.Constant(str(name)), *_]):
            return [ast.Attribute(ast.Name(owner, ast.Load()), name, ast.Load())]
        case ast.Call(ast.Name("getattr"), [_, ast.Constant(str(name)), *_]):
            return [ast.Attribute(ast.Constant(None), name, ast.Load())]
        case ast.Subscript(
            ast.Name("__builtins__") | ast.Call(ast.Name("globals")), ast.Constant(str(name))
        ):
            return [ast.Name(name, ast.Load())]
        case ast.Call(ast.Name("eval" | "exec"), [ast.Constant(str(text)), *_]):
            with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
                return [*parse(text.strip()).body]
    return []
