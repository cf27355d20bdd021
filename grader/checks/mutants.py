"""Small wrong edits of a reference. They are made in its text, so a diff shows only the edit."""

import ast
import re
import tokenize
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from difflib import unified_diff
from importlib.util import decode_source
from io import BytesIO
from itertools import accumulate, pairwise
from typing import Any

_SWAPS = {
    "comparison": {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
    | {"in": "not in", "not in": "in", "is": "is not", "is not": "is", "min": "max", "max": "min"},
    "boundary": {"<": "<=", "<=": "<", ">": ">=", ">=": ">"},
    "arithmetic": {"+": "-", "-": "+", "*": "/", "/": "*", "//": "/", "%": "//", "**": "*"}
    | {"&": "|", "|": "&", "^": "|", "<<": ">>", ">>": "<<"},
    "boolean": {"and": "or", "or": "and", "any": "all", "all": "any"},
}
_DROPPED = ast.Expr, ast.AugAssign, ast.Raise, ast.Break, ast.Continue, ast.Delete
_FUNCTIONS = ast.FunctionDef, ast.AsyncFunctionDef
# No task specifies these. Inside an f-string, positions are unreliable before Python 3.12.
_LEFT_ALONE = ast.Assert, ast.JoinedStr
_UNSPECIFIED_FIELDS = "annotation", "returns", "decorator_list", "exc"
_CONTEXTS = ast.Call, ast.Compare, ast.BinOp, ast.Subscript, ast.IfExp, ast.Dict, ast.Return
_ASSIGNMENTS = ast.Assign, ast.AugAssign, ast.AnnAssign
_CONTEXT_LENGTH = 70


@dataclass(frozen=True)
class Mutant:
    name: str  # holds no line number, so that it outlives edits elsewhere in the file
    kind: str
    line: int
    source: bytes
    diff: str


@dataclass(frozen=True)
class _Edit:
    kind: str
    start: int
    end: int
    text: str


def make_mutants(source: bytes, provided: Collection[str] = ()) -> list[Mutant]:
    """In the file's order. A pasted copy of a `provided` function is never run, so it has none."""
    encoding, _ = tokenize.detect_encoding(BytesIO(source).readline)
    original = decode_source(source)
    text, tree = _Text(original), ast.parse(original)
    tree.body = [node for node in tree.body if getattr(node, "name", None) not in provided]
    found = [(edit, path) for path in _paths([tree]) for edit in _edits(text, path)]
    mutants, names = [], Counter[str]()
    for edit, path in sorted(found, key=lambda pair: pair[0].start):
        changed = text.apply(edit)
        try:
            ast.parse(changed)
        except SyntaxError:  # such as `--1`, from `-0` in a match pattern
            continue
        name = _name(text, edit, path)
        names[name] += 1
        name += f" ({names[name]})" if names[name] > 1 else ""
        line = text.content.count(b"\n", 0, edit.start) + 1
        diff = [*unified_diff(original.split("\n"), changed.split("\n"), n=1, lineterm="")][2:]
        encoded = changed.encode(encoding, "backslashreplace")
        mutants.append(Mutant(name, edit.kind, line, encoded, "\n".join(diff).rstrip()))
    return mutants


class _Text:
    """Source as UTF-8, which is what a node's columns count in."""

    def __init__(self, source: str) -> None:
        self.content = source.encode()
        self._lines = [0, *accumulate(map(len, self.content.splitlines(keepends=True)))]

    def span(self, node: Any) -> tuple[int, int]:
        start, end = self._lines[node.lineno - 1], self._lines[node.end_lineno - 1]
        return start + node.col_offset, end + node.end_col_offset

    def operator(self, left: ast.AST, right: ast.AST) -> tuple[int, int, str]:
        start, end = self.span(left)[1], self.span(right)[0]
        gap = re.sub(rb"#.*|[()\\]", lambda noise: b" " * len(noise[0]), self.content[start:end])
        first = end - len(gap.lstrip())
        return first, first + len(gap.strip()), " ".join(gap.decode().split())

    def apply(self, edit: _Edit, start: int = 0, end: int | None = None) -> str:
        before, after = self.content[start : edit.start], self.content[edit.end : end]
        return before.decode() + edit.text + after.decode()


def _paths(path: list[Any]) -> Iterator[list[Any]]:
    """Each node that is worth changing, after its ancestors."""
    yield path
    for field, value in ast.iter_fields(path[-1]):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and field not in _UNSPECIFIED_FIELDS and _matters(child):
                yield from _paths([*path, child])


def _matters(node: ast.AST) -> bool:
    match node:
        case ast.Expr(ast.Constant() | ast.Call(ast.Name("print"))):
            return False
        case ast.If(ast.Compare(ast.Name("__name__"))):
            return False
    return not isinstance(node, _LEFT_ALONE)


def _edits(text: _Text, path: list[Any]) -> Iterator[_Edit]:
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
            yield _Edit(kind, start, start + word.end(), "")
        case ast.Constant(constant):
            for other in _neighbours(constant):
                yield _Edit("constant", *text.span(node), other)
    if _droppable(path):
        yield _Edit("statement", *text.span(node), "pass")


def _swaps(start: int, end: int, word: str) -> Iterator[_Edit]:
    return (_Edit(kind, start, end, swaps[word]) for kind, swaps in _SWAPS.items() if word in swaps)


def _neighbours(value: object) -> list[str]:
    if isinstance(value, bool):
        return [str(not value)]
    if isinstance(value, int):
        return [str(value + 1), str(value - 1)]
    if isinstance(value, float):
        return [repr(float(f"{value * by:.6g}")) for by in (1.1, 0.9)] if value else ["1.0"]
    # Labels and keys, but not prose: the wording of a prompt is seldom part of the task.
    return [repr(f"X{value}")] if isinstance(value, str) and len(value.split()) < 2 else []


def _droppable(path: list[Any]) -> bool:
    """Not a name's only assignment, nor a final `return`: any test catches their loss."""
    node = path[-1]
    scope = next((n for n in reversed(path) if isinstance(n, _FUNCTIONS)), path[0])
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


def _name(text: _Text, edit: _Edit, path: list[Any]) -> str:
    """Such as `mean: total / len(xs) -> total * len(xs)`, whatever the file's layout."""
    node = path[-1]
    if isinstance(node, ast.Constant):
        around = next((n for n in reversed(path) if isinstance(n, _CONTEXTS + _ASSIGNMENTS)), node)
        node = around if len(ast.unparse(around)) <= _CONTEXT_LENGTH else node
    after = text.apply(edit, *text.span(node))
    parsed = (
        ast.parse(after) if isinstance(node, ast.stmt) else ast.parse(f"({after})", mode="eval")
    )
    scope = ".".join(n.name for n in path if isinstance(n, (*_FUNCTIONS, ast.ClassDef)))
    return f"{scope or 'module'}: {ast.unparse(node)} -> {ast.unparse(parsed)}"
