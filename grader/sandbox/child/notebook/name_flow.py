"""Which names each top-level statement uses and sets, so that a failure can be traced to a cell."""

import ast
from collections.abc import Iterator

from grader.sandbox.protocol import NameFlow

_SCOPES = ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef
_COMPREHENSIONS = ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp, ast.Lambda


def name_flow(tree: ast.Module) -> list[NameFlow]:
    return [
        (statement.lineno, sorted(_used(statement)), sorted(set(_set(statement))))
        for statement in tree.body
    ]


def _used(node: ast.AST) -> set[str]:
    """The global names that it reads, also when a function that it defines is called."""
    used, pending = set[str](), [(node, frozenset[str]())]
    while pending:
        current, own = pending.pop()
        match current:
            case ast.Name(name, ast.Load()) | ast.AugAssign(ast.Name(name)) if name not in own:
                used.add(name)
        if isinstance(current, _SCOPES + _COMPREHENSIONS):
            own = own.union(_locals(current))
        pending += [(child, own) for child in ast.iter_child_nodes(current)]
    return used


def _locals(scope: ast.AST) -> Iterator[str]:
    for node in ast.walk(scope):
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name):
                yield name


def _set(statement: ast.AST) -> Iterator[str]:
    """The names that it binds, and those whose values it is seen to change."""
    pending = [statement]
    while pending:
        node = pending.pop()
        match node:
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                yield name
            case ast.Name(name, ast.Store()):
                yield name
            case ast.alias(name, asname):
                yield asname or name.partition(".")[0]
            case ast.Subscript(owner, _, ast.Store()) | ast.Attribute(owner, _, ast.Store()):
                yield from _root(owner)
            case ast.Call(method, _, keywords) if any(key.arg == "inplace" for key in keywords):
                yield from _root(method)
        if not isinstance(node, _SCOPES + _COMPREHENSIONS):
            pending += ast.iter_child_nodes(node)


def _root(node: ast.expr) -> Iterator[str]:
    """Such as `df`, of `df.loc[3]`."""
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    if isinstance(node, ast.Name):
        yield node.id
