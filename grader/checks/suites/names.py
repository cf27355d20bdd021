"""What a suite's source says about the student's module. It is read, and not run.

Nothing here may depend on the stub, which in place is the student's own file.
"""

import ast
import builtins
from dataclasses import dataclass

from grader.checks.context import CheckContext
from grader.errors import ExerciseError
from grader.exercise import Exercise, layout
from grader.exercise.modules import is_students_module
from grader.exercise.parameters import definitions_in, parse
from grader.pysource import name_bound_by

_PATCHERS = {"patch", "monkeypatch", "setattr"}


@dataclass(frozen=True)
class Names:
    """What the tests take from the student's modules, and which libraries they use."""

    classes: frozenset[str]  # whose objects take operators
    starred: frozenset[str]  # what `from NAME import *` may bring
    libraries: frozenset[str]  # the modules that a test might patch
    files: tuple[str, ...]  # the paths of those that were read


class _Uses(ast.NodeVisitor):
    """Collects how the author's files use names."""

    def __init__(self, exercise: Exercise) -> None:
        self._exercise = exercise
        self._aliases = {exercise.name, *exercise.packages}  # of the student's modules
        self.taken: set[str] = set()  # from the student's modules
        self.loaded: set[str] = set()
        self.called: set[str] = set()
        self.libraries: set[str] = set()

    def _is_students(self, module: str) -> bool:
        return module == self._exercise.name or is_students_module(self._exercise, module)

    def visit_Import(self, node: ast.Import) -> None:
        for alias in node.names:
            self.libraries.add(alias.name)
            if self._is_students(alias.name):
                self._aliases.add(alias.asname or alias.name.partition(".")[0])

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        self.libraries.add(node.module or "")
        if self._is_students(node.module or ""):
            self.taken.update(alias.name for alias in node.names)
        for alias in node.names:
            if alias.name.islower() and self._is_students(f"{node.module}.{alias.name}"):
                self._aliases.add(alias.asname or alias.name)

    def visit_Name(self, node: ast.Name) -> None:
        if isinstance(node.ctx, ast.Load):
            self.loaded.add(node.id)

    def visit_Attribute(self, node: ast.Attribute) -> None:
        first, *further = _dotted_name(node.value)
        if first in self._aliases and (
            not further or self._is_students(".".join([first, *further]))
        ):
            self.taken.add(node.attr)
        self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> None:
        function = _dotted_name(node.func)
        self.called.add(function[-1])
        match node.args:  # as in mock.patch("random.randint")
            case [ast.Constant(str(target)), *_] if _PATCHERS.intersection(function):
                self.libraries.add(target.rpartition(".")[0])
        self.generic_visit(node)


def names_in(context: CheckContext, hidden: bool) -> Names:
    """Read the visible or the hidden tests, with their helpers."""
    exercise, defined = context.exercise, context.definitions
    uses, bound, files = _Uses(exercise), set[str](), []
    for folder in layout.checks_folders(exercise, hidden):
        for name, path in layout.modules_of_checks(exercise, folder != exercise.folder).items():
            if name != layout.PROVIDED:
                tree = ast.Module(parse(path), [])
                uses.visit(tree)
                files.append(str(path))
                bound |= _bound_anywhere(tree)
    classes = set(defined.classes if defined else ())
    functions = {*exercise.functions, *(defined.functions if defined else ())} - classes
    # A star import must not let the student replace `pytest` or `len` in the test's own module.
    starred = uses.loaded & (classes | functions) | uses.loaded - bound - {*dir(builtins)}
    taken = uses.taken
    if "*" in taken:
        taken |= starred
        if not (classes or functions):
            _refuse_unclear_builtins(context, uses.loaded - bound - starred)
    # Nor may the student choose which names are classes: `class total` would get operators.
    capitalised = {name for name in taken - functions if name[0].isupper()}
    constants = {name for name in capitalised if name.isupper()} - uses.called
    named = taken & classes | capitalised - constants
    return Names(frozenset(named), frozenset(starred), frozenset(uses.libraries), (*files,))


def _bound_anywhere(tree: ast.Module) -> set[str]:
    """Return the names that a file binds in any scope, parameters included."""
    names = (n.arg if isinstance(n, ast.arg) else name_bound_by(n) for n in ast.walk(tree))
    return set(filter(None, names))


def _refuse_unclear_builtins(context: CheckContext, used: set[str]) -> None:
    """Raise an ExerciseError if the student redefines a built-in that the tests use.

    With no word from the author, a student's `def sum` may be the task or may be a cheat.
    """
    theirs = definitions_in(context.submission.source)
    for name in sorted(used & {*theirs.classes, *theirs.functions}):
        raise ExerciseError(
            f"With `import *`, it isn't clear whether the tests mean Python's `{name}` or the "
            "student's. List the student's functions under `function` in exercise.yaml, or add "
            f"solutions/{context.exercise.name}/reference.py."
        )


def _dotted_name(node: ast.expr) -> list[str]:
    if isinstance(node, ast.Attribute):
        return [*_dotted_name(node.value), node.attr]
    return [node.id if isinstance(node, ast.Name) else ""]
