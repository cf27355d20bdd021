"""Edits of one operator, constant or statement.

Authors' files name these mutants and their exit codes depend on them, so the set must not change.
"""

import ast
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from grader.authoring.mutants.text import FUNCTIONS, SourceEdit, SourceText

_SWAPS = {
    "comparison": {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
    | {"in": "not in", "not in": "in", "is": "is not", "is not": "is", "min": "max", "max": "min"},
    "boundary": {"<": "<=", "<=": "<", ">": ">=", ">=": ">"},
    "arithmetic": {"+": "-", "-": "+", "*": "/", "/": "*", "//": "/", "%": "//", "**": "*"}
    | {"&": "|", "|": "&", "^": "|", "<<": ">>", ">>": "<<"},
    "boolean": {"and": "or", "or": "and", "any": "all", "all": "any"},
}
_DROPPED = ast.Expr, ast.AugAssign, ast.Raise, ast.Break, ast.Continue, ast.Delete


def basic_edits(text: SourceText, path: list[Any]) -> Iterator[SourceEdit]:
    """Yield the basic edits of the path's last node."""
    node = path[-1]
    match node:
        case ast.Compare(left, _, rest):
            for pair in pairwise([left, *rest]):
                yield from _swaps(*text.operator(*pair))
        case ast.BoolOp(_, values):
            for pair in pairwise(values):
                yield from _swaps(*text.operator(*pair))
        case ast.BinOp(left, _, right):
            yield from _swaps(*text.operator(left, right))
        case ast.AugAssign(target, _, value):
            start, end, operator = text.operator(target, value)
            yield from _swaps(start, end - 1, operator[:-1])
        case ast.Call(ast.Name(name) as function):
            yield from _swaps(*text.span(function), name)
        case ast.UnaryOp(ast.Not() | ast.USub() as sign):
            start = text.span(node)[0]
            word = re.match(rb"not *|-", text.content[start:])
            assert word
            kind = "boolean" if isinstance(sign, ast.Not) else "arithmetic"
            yield SourceEdit(kind, start, start + word.end(), "")
        case ast.Constant(constant):
            for other in _neighbours(constant):
                yield SourceEdit("constant", *text.span(node), other)
    if _droppable(path):
        yield SourceEdit("statement", *text.span(node), "pass")


def _swaps(start: int, end: int, word: str) -> Iterator[SourceEdit]:
    for kind, swaps in _SWAPS.items():
        if word in swaps:
            yield SourceEdit(kind, start, end, swaps[word])


def _neighbours(value: object) -> list[str]:
    """Return the source of each value that may replace a constant."""
    if isinstance(value, bool):
        return [str(not value)]
    if isinstance(value, int):
        return [str(value + 1), str(value - 1)]
    if isinstance(value, float):
        return [repr(float(f"{value * by:.6g}")) for by in (1.1, 0.9)] if value else ["1.0"]
    # Labels and keys, but not prose: the wording of a prompt is seldom part of the task.
    return [repr(f"X{value}")] if isinstance(value, str) and len(value.split()) < 2 else []


def _droppable(path: list[Any]) -> bool:
    """Return whether the path ends in a statement that is worth replacing with `pass`.

    A name's first assignment and a final `return` are not, since any test catches their loss.
    """
    node = path[-1]
    scope = next((n for n in reversed(path) if isinstance(n, FUNCTIONS)), path[0])
    match node:
        case ast.Assign([ast.Name(name)]):
            bound = [n.arg for n in ast.walk(scope) if isinstance(n, ast.arg)]
            names = [n for n in ast.walk(scope) if isinstance(n, ast.Name)]
            bound += [
                n.id for n in names if isinstance(n.ctx, ast.Store) and n.lineno < node.lineno
            ]
            return name in bound
        case ast.Assign(targets):
            return any(isinstance(target, ast.Subscript | ast.Attribute) for target in targets)
        case ast.Return():
            return node is not scope.body[-1]
    return isinstance(node, _DROPPED)
