"""The names that provided.py gives a student's file, and what becomes of a pasted copy of them.

Children and `grade debug` both load the file by these rules, so that they run the same code.

Each public name that provided.py sets, other than by an import, is in place before the file runs.
A name is *fixed* if a top-level `def`, `class` or simple assignment sets it, or if it is in
capitals and a top-level unpacking does. The student's copy of a fixed name is ignored. Any other
name may be scratch, like the `f` of `with open(...) as f`. So it gives way to the student's own, as
after `from provided import *`, and it doesn't hide a built-in that the student's file calls.
"""

import ast
import builtins
import os
import sys
from collections.abc import Iterator, Mapping
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType, NoneType
from typing import Any

from grader.pysource import Definition, bound_names, name_bound_by, walk_scope
from grader.sandbox.statements import is_text

EditedCopy = tuple[int, str]  # a line, and the provided name that it defines differently

_CONSTANT = (
    int,
    float,
    str,
    bytes,
    tuple,
    type,
    NoneType,
    ModuleType,
    FunctionType,
    BuiltinFunctionType,
)
_TAKE_FUNCTIONS = {
    "map",
    "filter",
    "reduce",
    "partial",
    "isinstance",
    "defaultdict",
    "apply",
    "agg",
}


class Provided:
    """The names in provided.py. `values` is its namespace once it has run."""

    def __init__(self, tree: ast.Module, values: Mapping[str, Any]) -> None:
        self._tree, self._values = tree, values
        self._originals: dict[str, Any] = {}  # each fixed name's `def`, `class` or value
        self._unpacked: set[str] = set()
        deliberate = {node.name for node in walk_scope(tree) if isinstance(node, Definition)}
        for statement in tree.body:
            plain = _plainly_defined(statement)
            for name, definition in _definitions(statement):
                deliberate.add(name)
                if name[0] != "_" and name in values and (name in plain or name.isupper()):
                    self._originals[name] = definition
                    self._unpacked.update([] if name in plain else [name])
        self.fixed = list(self._originals)
        others = _variables(tree, values) - {*self.fixed, *(vars(builtins).keys() - deliberate)}
        self._others = sorted(name for name in others if name[0] != "_")

    def names_for(self, tree: ast.Module | None) -> list[str]:
        """Return the names that a student's file is given.

        One that isn't fixed is left out if the file assigns it before any use. Otherwise a line
        that fails to set it would leave the author's value in its place.
        """
        used, own = set[str](), set[str]()
        for statement in self.without_copies(tree)[0] if tree and self._others else ():
            used.update(_read_by(statement))
            if _targets(statement):
                own |= bound_names(statement) - used
        if tree and (hiding := vars(builtins).keys() & self._others):
            called = hiding.intersection(_used_as_functions(tree))
            own |= {name for name in called if not callable(self._values.get(name))}
        return [*self.fixed, *(name for name in self._others if name not in own)]

    def without_copies(self, tree: ast.Module) -> tuple[list[ast.stmt], list[EditedCopy]]:
        """Return the statements to run of the student's file, and the copies that they edited."""
        dropped, edited = list(filter(self._is_copy, tree.body)), set[EditedCopy]()
        for statement in dropped:
            for name, definition in _definitions(statement):
                if _essence(definition) != _essence(self._originals.get(name, definition)):
                    edited.add((statement.lineno, name))
        copies = [(each, {name for name, _ in _definitions(each)}) for each in dropped]
        if data := {name for each, names in copies if _targets(each) for name in names}:
            pasted, refilled = self._filling(tree, data)
            dropped = [each for each, names in copies if not names & refilled] + pasted
            edited |= {(each.lineno, name) for each, names in copies for name in names & refilled}
        gone = set(dropped)
        return [each for each in tree.body if each not in gone], sorted(edited)

    def _filling(self, tree: ast.Module, copied: set[str]) -> tuple[list[ast.stmt], set[str]]:
        """Deal with a copy of `T = []`, where provided.py goes on to fill `T`.

        Return the pasted statements that would fill it twice. Also return the names that the file
        fills in some other way: their copies must run, or the provided data would be added to.
        """
        ours = [each for each in self._tree.body if not self._is_copy(each) and _may_fill(each)]
        theirs = [each for each in tree.body if not self._is_copy(each) and _may_fill(each)]
        unmatched = {each: _essence(each) for each in theirs} if ours else {}
        pasted, lacking = dict[ast.stmt, set[str]](), set[str]()
        for statement in ours:
            essence = _essence(statement)
            if twin := next((each for each, its in unmatched.items() if its == essence), None):
                del unmatched[twin]
                pasted[twin] = self._touched(statement)
            else:
                lacking |= self._touched(statement)
        refilled = {name for each in unmatched for name in _changed_by(each)} & lacking & copied
        done, size = copied - refilled, 0
        while size < (size := len(done)):  # one loop may fill several lists
            done = done.union(*(names for names in pasted.values() if names & done)) - refilled
        return [each for each, names in pasted.items() if names & done], refilled

    def _touched(self, statement: ast.stmt) -> set[str]:
        """Return the names whose values a statement of provided.py may change, also by calls."""
        touched, seen, waiting = bound_names(statement), set[str](), [statement]
        while waiting:
            for node in ast.walk(waiting.pop()):
                if isinstance(node, ast.Global):
                    touched.update(node.names)
                elif isinstance(node, ast.Name) and node.id not in seen:
                    seen.add(node.id)
                    if isinstance(definition := self._originals.get(node.id), Definition):
                        waiting.append(definition)
        values = {name: self._values.get(name) for name in seen}
        changeable = (name for name, value in values.items() if not isinstance(value, _CONSTANT))
        return touched.union(changeable)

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


def _variables(tree: ast.Module, values: Mapping[str, Any]) -> set[str]:
    """Return the names that a file binds other than by an import, also from inside a function."""
    bound, imported = set[str](), set[str]()
    for node in walk_scope(tree):
        if name := name_bound_by(node):
            (imported if isinstance(node, ast.alias) else bound).add(name)
    if "*" not in imported:
        return bound | (values.keys() - imported)
    return bound.union(*(node.names for node in ast.walk(tree) if isinstance(node, ast.Global)))


def _may_fill(statement: ast.stmt) -> bool:
    """Whether a statement does work as it runs. One that imports is needed, whatever it does."""
    imports = any(isinstance(node, ast.alias) for node in walk_scope(statement))
    return not (imports or isinstance(statement, Definition))


def _changed_by(statement: ast.stmt) -> Iterator[str]:
    """Yield the names that a statement is seen to change: `n += 1`, `T[0] = 1` or `T.sort()`."""
    for node in walk_scope(statement):
        match node:
            case (
                ast.AugAssign(owner)
                | ast.Subscript(owner, _, ast.Store())
                | ast.Expr(ast.Call(ast.Attribute(owner)))
            ):
                yield from (each.id for each in ast.walk(owner) if isinstance(each, ast.Name))


def _used_as_functions(tree: ast.Module) -> Iterator[str]:
    """Yield the names that a file calls, or passes on as in `key=max` or `map(int, words)`."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Call):
            used = [node.func, *(each.value for each in node.keywords if each.arg == "key")]
            if getattr(node.func, "id", getattr(node.func, "attr", "")) in _TAKE_FUNCTIONS:
                used += node.args
            yield from (each.id for each in used if isinstance(each, ast.Name))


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
