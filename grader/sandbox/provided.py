"""The names that provided.py gives a student's file, and what becomes of a pasted copy of them.

Children and `grade debug` both load the file by these rules, so that they run the same code.

Each public name that provided.py sets, other than by an import, is in place before the file runs.
A name is *fixed* if a top-level `def`, `class` or simple assignment sets it, or if it is in
capitals and a top-level unpacking does. The student's copy of a fixed name is ignored. Any other
name may be scratch, like the `f` of `with open(...) as f`. So it gives way to the student's own, as
after `from provided import *`, and it never hides a built-in.
"""

import ast
import builtins
import os
import sys
from collections.abc import Collection, Iterator
from types import CodeType, ModuleType
from typing import Any

from grader.pysource import Definition, bound_names, name_bound_by, walk_scope
from grader.sandbox.statements import is_text

EditedCopy = tuple[int, str]  # a line, and the provided name that it defines differently


class Provided:
    """The names in provided.py. `existing` are those that it had once it had run."""

    def __init__(self, tree: ast.Module, existing: Collection[str]) -> None:
        self._originals: dict[str, Any] = {}  # each fixed name's `def`, `class` or value
        self._unpacked: set[str] = set()
        for statement in tree.body:
            plain = _plainly_defined(statement)
            for name, definition in _definitions(statement):
                if name[0] != "_" and name in existing and (name in plain or name.isupper()):
                    self._originals[name] = definition
                    self._unpacked.update([] if name in plain else [name])
        self.fixed = list(self._originals)
        others = _variables(tree) - {*self.fixed, *vars(builtins)}
        self._others = sorted(name for name in others if name[0] != "_")

    def names_for(self, tree: ast.Module | None) -> list[str]:
        """Return the names that a student's file is given.

        One that isn't fixed is left out if the file assigns it before any use. Otherwise a line
        that fails to set it would leave the author's value in its place.
        """
        used, own = set[str](), set[str]()
        for statement in tree.body if tree and self._others else ():
            used.update(_read_by(statement))
            if _targets(statement):
                own |= bound_names(statement) - used
        return [*self.fixed, *(name for name in self._others if name not in own)]

    def without_copies(self, tree: ast.Module) -> tuple[list[ast.stmt], list[EditedCopy]]:
        """Return the statements to run of the student's file, and the copies that they edited."""
        kept, edited = list[ast.stmt](), list[EditedCopy]()
        for statement in tree.body:
            if not self._is_copy(statement):
                kept.append(statement)
                continue
            for name, definition in _definitions(statement):
                original = self._originals.get(name, definition)
                if _essence(definition) != _essence(original):
                    edited.append((statement.lineno, name))
        return kept, edited

    def _is_copy(self, statement: ast.stmt) -> bool:
        """Return whether a statement only defines fixed names anew.

        `judge = cache(judge)` is no copy of `def judge`, but `judge = lambda: ...` is.
        """
        match _plainly_defined(statement):
            case [name] if name in self._originals:
                was_defined = isinstance(self._originals[name], Definition)
                is_lambda = isinstance(getattr(statement, "value", None), ast.Lambda)
                return is_lambda or isinstance(statement, Definition) == was_defined
            case []:
                names = {name for name, _ in _definitions(statement)}
                return bool(names) and names <= self._unpacked
        return False


def run_provided(code: CodeType) -> dict[str, Any]:
    """Run provided.py as a new module, and return its namespace."""
    module = sys.modules["provided"] = ModuleType("provided")
    module.__file__ = os.path.join(sys.path[0], "provided.py")
    exec(code, vars(module))
    return vars(module)


def _plainly_defined(statement: ast.stmt) -> list[str]:
    """Return the names of a `def`, a `class`, or an assignment that doesn't unpack."""
    if isinstance(statement, Definition):
        return [statement.name]
    return [target.id for target in _targets(statement) if isinstance(target, ast.Name)]


def _definitions(statement: ast.stmt) -> Iterator[tuple[str, Any]]:
    """Yield each name that a `def`, a `class` or an assignment sets, with what it is set to."""
    if isinstance(statement, Definition):
        yield statement.name, statement
    elif isinstance(statement, ast.Assign | ast.AnnAssign):
        for target in _targets(statement):
            yield from _unpacked(target, statement.value)


def _unpacked(target: ast.expr, value: ast.expr | None) -> Iterator[tuple[str, Any]]:
    """Pair names with values. Where the source doesn't show a name's part, it gets the whole."""
    match target, value:
        case ast.Tuple(targets), ast.Tuple(values) if len(targets) == len(values):
            for pair in zip(targets, values, strict=True):
                yield from _unpacked(*pair)
        case _:
            yield from ((name, value) for name in sorted(bound_names(target)))


def _targets(node: ast.AST) -> list[ast.expr]:
    if isinstance(node, ast.AnnAssign):
        return [node.target]
    return node.targets if isinstance(node, ast.Assign) else []


def _variables(tree: ast.Module) -> set[str]:
    """Return the names that a file binds other than by an import."""
    nodes = (node for node in walk_scope(tree) if not isinstance(node, ast.alias))
    return {name for node in nodes if (name := name_bound_by(node))}


def _read_by(statement: ast.stmt) -> Iterator[str]:
    """Yield the names whose values a statement may use, also inside its functions."""
    for node in ast.walk(statement):
        match node:
            case ast.Name(name, ast.Load()) | ast.AugAssign(ast.Name(name)):
                yield name


def _essence(node: Any) -> Any:
    """Return code as comparable data, without docstrings and annotations, which change nothing."""
    if isinstance(node, list):
        return [_essence(item) for item in node if not is_text(item)]
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return _essence(_targets(node)), _essence(node.value)
    if isinstance(node, ast.AST):
        fields = [(k, v) for k, v in ast.iter_fields(node) if k not in ("annotation", "returns")]
        return type(node), [_essence(value) for _, value in fields]
    return node
