"""Which names each top-level statement uses and sets, so that a failure can be traced to a cell."""

import ast
from collections.abc import Iterator

from grader.pysource import Comprehension, Definition, bound_names, walk_scope
from grader.sandbox.protocol import NameFlow


def name_flow(tree: ast.Module) -> list[NameFlow]:
    """Return each top-level statement's line, the names that it uses, and those that it sets."""
    return [
        (statement.lineno, sorted(_used(statement)), sorted(set(_set(statement))))
        for statement in tree.body
    ]


def _used(node: ast.AST) -> set[str]:
    """Return the globals that a node reads, counting those in the functions that it defines."""
    used, pending = set[str](), [(node, frozenset[str]())]
    while pending:
        current, own = pending.pop()
        match current:
            case ast.Name(name, ast.Load()) | ast.AugAssign(ast.Name(name)) if name not in own:
                used.add(name)
        if isinstance(current, Definition | Comprehension | ast.Lambda):
            own = own.union(_locals(current))
        pending += [(child, own) for child in ast.iter_child_nodes(current)]
    return used


def _locals(scope: ast.AST) -> Iterator[str]:
    for node in ast.walk(scope):
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name):
                yield name


def _set(statement: ast.AST) -> Iterator[str]:
    """Yield the names that a statement binds, and those whose values it is seen to change."""
    yield from bound_names(statement)
    for node in walk_scope(statement):
        match node:
            case ast.Subscript(owner, _, ast.Store()) | ast.Attribute(owner, _, ast.Store()):
                yield from _root(owner)
            case ast.Call(method, _, keywords) if any(key.arg == "inplace" for key in keywords):
                yield from _root(method)


def _root(node: ast.expr) -> Iterator[str]:
    """Yield the name that an expression starts from, such as `df` for `df.loc[3]`."""
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    if isinstance(node, ast.Name):
        yield node.id
