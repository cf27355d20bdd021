"""Mutants: copies of a reference with one small wrong edit each.

The edits are made in its text, so that a diff shows only the edit. `basic` and `slips` find them,
and `text` applies them.
"""

import ast
import tokenize
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from difflib import unified_diff
from importlib.util import decode_source
from io import BytesIO
from typing import Any

from grader.authoring.mutants.basic import basic_edits
from grader.authoring.mutants.slips import Slips
from grader.authoring.mutants.text import FUNCTIONS, SourceEdit, SourceText

# No task specifies assertions. Inside an f-string, positions are unreliable before Python 3.12.
_LEFT_ALONE = ast.Assert, ast.JoinedStr
_UNSPECIFIED_FIELDS = "annotation", "returns", "decorator_list", "exc"
_CONTEXTS = ast.Call, ast.Compare, ast.BinOp, ast.Subscript, ast.IfExp, ast.Dict, ast.Return
_ASSIGNMENTS = ast.Assign, ast.AugAssign, ast.AnnAssign
_CONTEXT_LENGTH = 70


@dataclass(frozen=True)
class Mutant:
    """One file of the reference, with one wrong edit."""

    name: str  # holds no line number, so that it outlives edits elsewhere in the file
    kind: str
    line: int
    source: bytes
    diff: str
    file: str = ""  # if it is not the main one


def make_mutants(
    source: bytes, provided: Collection[str] = (), is_run: bool = False
) -> list[Mutant]:
    """Return a file's mutants: the basic ones, then the slips, each in the file's order.

    A pasted copy of a `provided` function is never run, so it has none. Prints and the `__main__`
    block are changed only in a file that `is_run` as a program.
    """
    encoding, _ = tokenize.detect_encoding(BytesIO(source).readline)
    original = decode_source(source)
    text, tree = SourceText(original), ast.parse(original)
    tree.body = [node for node in tree.body if getattr(node, "name", None) not in provided]
    mutants, names = [], Counter[str]()
    for edit, path in _all_edits(text, tree, is_run):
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


def _all_edits(
    text: SourceText, tree: ast.Module, is_run: bool
) -> Iterator[tuple[SourceEdit, list[Any]]]:
    """Yield each edit with the path to its node.

    Slips come last, so that none takes the number of a basic edit with the same name.
    """
    matters = _matters_in_a_run if is_run else _matters
    paths, slips = list(_paths([tree], matters)), Slips(text, tree)
    basic = [(edit, path) for path in paths for edit in basic_edits(text, path)]
    further = [(edit, path) for path in paths for edit in slips.edits(path)]
    for found in (basic, further):
        yield from sorted(found, key=lambda pair: pair[0].start)


def _paths(path: list[Any], matters: Callable[[ast.AST], bool]) -> Iterator[list[Any]]:
    """Yield the path to each node that is worth changing: its ancestors, and then the node."""
    yield path
    for field, value in ast.iter_fields(path[-1]):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and field not in _UNSPECIFIED_FIELDS and matters(child):
                yield from _paths([*path, child], matters)


def _matters(node: ast.AST) -> bool:
    match node:
        case ast.Expr(ast.Constant() | ast.Call(ast.Name("print"))):
            return False
        case ast.If(ast.Compare(ast.Name("__name__"))):
            return False
    return not isinstance(node, _LEFT_ALONE)


def _matters_in_a_run(node: ast.AST) -> bool:
    match node:
        case (
            ast.Expr(ast.Constant())
            | ast.Call(ast.Name("input"))
            | ast.Compare(ast.Name("__name__"))
        ):
            return False
    return not isinstance(node, _LEFT_ALONE)


def _name(text: SourceText, edit: SourceEdit, path: list[Any]) -> str:
    """Name an edit whatever the file's layout, as in `mean: total / n -> total * n`."""
    scope = ".".join(n.name for n in path if isinstance(n, (*FUNCTIONS, ast.ClassDef)))
    return f"{scope or 'module'}: {edit.summary or _before_and_after(text, edit, path)}"


def _before_and_after(text: SourceText, edit: SourceEdit, path: list[Any]) -> str:
    node = path[-1]
    if isinstance(node, ast.Constant):
        around = next((n for n in reversed(path) if isinstance(n, _CONTEXTS + _ASSIGNMENTS)), node)
        node = around if len(ast.unparse(around)) <= _CONTEXT_LENGTH else node
    elif isinstance(node, ast.Tuple) and isinstance(path[-2], ast.Subscript):
        node = path[-2]  # `i, j, :` is no expression by itself
    after = text.apply(edit, *text.span(node))
    parsed = (
        ast.parse(after) if isinstance(node, ast.stmt) else ast.parse(f"({after})", mode="eval")
    )
    return f"{ast.unparse(node)} -> {ast.unparse(parsed)}"
