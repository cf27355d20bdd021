"""Reading Python source without running it: its tree, the names that it binds, and its imports.

Children import this too, so it uses only the standard library.
"""

import ast
import sys
import warnings
from _thread import allocate_lock  # a child's parent must stay free of `threading`
from collections.abc import Iterable, Iterator

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp

# Python 3.11.7 counts the depth of a tree in one place for all threads, and fails if two build one.
_PARSING = allocate_lock()


def parse(
    source: str | bytes, filename: str = "<unknown>", version: tuple[int, int] | None = None
) -> ast.Module:
    """Return the syntax tree, or raise what `ast.parse` does. It is safe on any thread.

    Warnings are silenced, since the environment may have made them errors.
    """
    with _PARSING, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(source, filename, feature_version=version)


def this_python() -> str:
    """Name this version of Python, beside a syntax error that a newer one might not have."""
    return f"read by Python {sys.version_info.major}.{sys.version_info.minor}"


def name_bound_by(node: ast.AST) -> str | None:
    """Return the name that this one node gives a value, or "*" for a star import.

    Parameters don't count. Nor do `del` and `except ... as`, which leave no name behind.
    """
    match node:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            return name
        case ast.Name(name, ast.Store()):
            return name
        case ast.alias(imported, alias):
            return alias or imported.partition(".")[0]
        case ast.MatchAs(name=capture) | ast.MatchStar(capture) | ast.MatchMapping(rest=capture):
            return capture
    return None


def bound_names(statement: ast.AST) -> set[str]:
    """Return the names that a statement may bind in the scope where it runs, on any branch."""
    return {name for node in walk_scope(statement) if (name := name_bound_by(node))}


def walk_scope(statement: ast.AST) -> Iterator[ast.AST]:
    """Yield a statement's nodes in order, without entering a function, class or comprehension.

    The target of a `:=` in a comprehension is yielded, since it belongs to the outer scope.
    """
    pending = [(statement, False)]
    while pending:
        node, is_in_comprehension = pending.pop()
        if not is_in_comprehension:
            yield node
        elif isinstance(node, ast.NamedExpr):
            yield node.target
        if not isinstance(node, Definition | ast.Lambda):
            is_inside = is_in_comprehension or isinstance(node, Comprehension)
            pending += reversed([(child, is_inside) for child in ast.iter_child_nodes(node)])


def imported_modules(nodes: Iterable[ast.AST], relative: bool = False) -> Iterator[str]:
    """Yield the dotted name of each module that the imports among these nodes may load.

    `from a import b` gives both `a` and `a.b`, since `b` may be a module. Relative imports count
    only with `relative`, and lose their leading dots.
    """
    for node in nodes:
        match node:
            case ast.Import(aliases) | ast.ImportFrom(None, aliases):
                if relative or isinstance(node, ast.Import):
                    yield from (alias.name for alias in aliases)
            case ast.ImportFrom(str(module), aliases, level) if relative or not level:
                yield module
                yield from (f"{module}.{alias.name}" for alias in aliases)


def imported_packages(nodes: Iterable[ast.AST], relative: bool = False) -> set[str]:
    """Return the first part of each name that `imported_modules` yields."""
    return {module.partition(".")[0] for module in imported_modules(nodes, relative)}
