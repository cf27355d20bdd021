"""The names that provided.py gives a student's file, and what becomes of a pasted copy of them.

Children and `grade debug` both load the file by these rules, so that they run the same code.

Each public name that provided.py sets, other than by an import, is in place before the file runs.
Most are *fixed*: the student's copy is ignored. A lower-case variable that is set only by unpacking
or inside a block is not, since it is often scratch, like the `f` of `with open(...) as f`. The
student may use that name for something else, as after `from provided import *`.
"""

import ast
import builtins
import os
import random
import sys
from collections.abc import Collection, Iterator
from types import CodeType, ModuleType
from typing import Any

from grader.pysource import Definition, bound_names, name_bound_by, parse, walk_scope
from grader.sandbox.statements import is_text

EditedCopy = tuple[int, str]  # a line, and the provided name that it defines differently


class Provided:
    """The names in provided.py. `existing` are those that it had once it had run.

    A name that it never set, as under an `if` that was false, is the student's to define.
    """

    def __init__(self, tree: ast.Module, existing: Collection[str]) -> None:
        self._existing = existing
        self._statements = [each for each in tree.body if not _depends_on_module_name(each)]
        self._originals = _fixed_definitions(self._statements)
        self.fixed = [name for name in self._originals if name[0] != "_"]
        plain = {name for each in tree.body for name in _plainly_defined(each)}
        self._compound = set(filter(self._is_fixed, self.fixed)) - plain
        others = _variables(tree) - {*self.fixed, *vars(builtins)}
        self.names = [*self.fixed, *sorted(name for name in others if name[0] != "_")]

    def without_copies(self, tree: ast.Module) -> tuple[list[ast.stmt], list[EditedCopy]]:
        """Return the statements to run of the student's file, and the copies that they edited."""
        kept, edited = list[ast.stmt](), list[EditedCopy]()
        copied: set[str] = set()
        for statement in tree.body:
            if name := self._plain_copy(statement):
                edited += self._edits(statement, [name])
                copied.add(name)
                continue
            names = self._compound_copy(statement)
            mentioned = _mentioned(statement) if names or copied else set()
            if (names or mentioned & copied) and self._is_in_provided(statement):
                # It has run there. To run it again could fill a provided list a second time.
                names = sorted(mentioned.intersection(self._existing))
            else:
                kept.append(statement)
                if names:
                    edited += self._edits(statement, names) or [(statement.lineno, names[0])]
            kept += [_taking_from_provided(name, statement) for name in names]
            copied.update(names)
        return kept, edited

    def _is_fixed(self, name: str) -> bool:
        return name in self.fixed and name in self._existing

    def _plain_copy(self, statement: ast.stmt) -> str | None:
        """Return the fixed name that a `def`, a `class` or a simple assignment defines anew.

        `judge = cache(judge)` is no copy of `def judge`, but `judge = lambda: ...` is.
        """
        match _plainly_defined(statement):
            case [name] if self._is_fixed(name):
                kinds = {isinstance(each, Definition) for each in self._originals[name]}
                is_lambda = isinstance(getattr(statement, "value", None), ast.Lambda)
                return name if is_lambda or isinstance(statement, Definition) in kinds else None
        return None

    def _compound_copy(self, statement: ast.stmt) -> list[str]:
        """Return the fixed names of a block or an unpacking that is like one in provided.py."""
        names = self._compound_names(statement)
        if not names or _depends_on_module_name(statement):
            return []
        alike = (each for each in self._statements if type(each) is type(statement))
        return names if any(self._compound_names(each) == names for each in alike) else []

    def _compound_names(self, statement: ast.stmt) -> list[str]:
        if not self._compound or _plainly_defined(statement):
            return []
        return sorted(self._compound.intersection(name for name, _ in _definitions(statement)))

    def _is_in_provided(self, statement: ast.stmt) -> bool:
        alike = (each for each in self._statements if type(each) is type(statement))
        return any(_essence(each) == _essence(statement) for each in alike)

    def _edits(self, statement: ast.stmt, names: list[str]) -> list[EditedCopy]:
        differing = {
            name
            for name, definition in _definitions(statement)
            if name in names and _essence(definition) not in map(_essence, self._originals[name])
        }
        return [(statement.lineno, name) for name in sorted(differing)]


def run_provided(code: CodeType) -> dict[str, Any]:
    """Run provided.py as a new module, and return its namespace."""
    module = sys.modules["provided"] = ModuleType("provided")
    module.__file__ = os.path.join(sys.path[0], "provided.py")
    exec(code, vars(module))
    return vars(module)


def seed_chance() -> None:
    """Seed `random` and numpy, so that code which draws without a seed is repeatable."""
    random.seed(0)
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed(0)
        # Where `default_rng()` gets a seed from.
        numpy_random.bit_generator.randbits = random.Random(0).getrandbits


def _fixed_definitions(statements: list[ast.stmt]) -> dict[str, list[ast.AST]]:
    """Return what each fixed name is defined as. Branches may give one name several definitions."""
    plain, compound = dict[str, list[ast.AST]](), dict[str, list[ast.AST]]()
    for statement in statements:
        for name, definition in _definitions(statement):
            if name in _plainly_defined(statement):
                plain[name] = [definition]
            elif name.isupper() or isinstance(definition, Definition | ast.Lambda):
                compound.setdefault(name, []).append(definition)
    return compound | plain


def _plainly_defined(statement: ast.stmt) -> list[str]:
    """Return the names of a `def`, a `class`, or an assignment that doesn't unpack."""
    if isinstance(statement, Definition):
        return [statement.name]
    return [target.id for target in _targets(statement) if isinstance(target, ast.Name)]


def _definitions(statement: ast.stmt) -> Iterator[tuple[str, Any]]:
    """Yield each name that is defined or assigned, with its `def`, its `class` or its value."""
    for node in walk_scope(statement):
        if isinstance(node, Definition):
            yield node.name, node
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            for target in _targets(node):
                yield from _unpacked(target, node.value)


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


def _mentioned(statement: ast.stmt) -> set[str]:
    """Return the names that a statement binds, or uses outside any function or comprehension."""
    used = {node.id for node in walk_scope(statement) if isinstance(node, ast.Name)}
    return used | bound_names(statement)


def _depends_on_module_name(statement: ast.stmt) -> bool:
    """Whether it is like `if __name__ == "__main__":`, which does something else in each file."""
    return isinstance(statement, ast.If) and "__name__" in _mentioned(ast.Expr(statement.test))


def _taking_from_provided(name: str, place: ast.stmt) -> ast.stmt:
    """Return a statement that imports a provided name, if this run of provided.py has set it."""
    [statement] = parse(f"try: from provided import {name}\nexcept ImportError: pass").body
    for node in ast.walk(statement):
        ast.copy_location(node, place)
    return statement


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
