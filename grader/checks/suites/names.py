"""What a suite's source says about the student's module. It is read, and not run."""

import ast
import builtins
import re
from dataclasses import dataclass
from functools import lru_cache

from grader.course import Exercise
from grader.course.parameters import parse


@dataclass(frozen=True)
class Names:
    classes: frozenset[str]  # whose objects take operators
    starred: frozenset[str]  # what `from NAME import *` may bring
    libraries: frozenset[str]  # the modules that a test might patch


def names_in(exercise: Exercise, hidden: bool) -> Names:
    folders = {exercise.folder, exercise.checks_folder(hidden)}
    paths = sorted(path for folder in folders for path in folder.glob("*.py"))
    apart = exercise.stub.name, "provided.py", *exercise.files
    sources = tuple(path.read_bytes() for path in paths if path.name not in apart)
    defined = [*parse(exercise.reference), *parse(exercise.stub)]
    classes = frozenset(node.name for node in defined if isinstance(node, ast.ClassDef))
    functions = frozenset(node.name for node in defined if isinstance(node, ast.FunctionDef))
    return _names(exercise.name, sources, classes, functions)


@lru_cache(maxsize=4)
def _names(
    module: str, sources: tuple[bytes, ...], classes: frozenset[str], functions: frozenset[str]
) -> Names:
    nodes = [node for source in sources for node in _nodes(source)]
    imports = [
        (node, alias)
        for node in nodes
        for alias in getattr(node, "names", ())
        if isinstance(alias, ast.alias)
    ]
    aliases = {module, *(alias.asname for _, alias in imports if alias.name == module)}
    taken = {alias.name for node, alias in imports if getattr(node, "module", None) == module}
    bound = {alias.asname or alias.name.partition(".")[0] for _, alias in imports}
    libraries = {getattr(node, "module", None) or alias.name for node, alias in imports}
    loaded: set[str] = set()
    for node in nodes:
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in aliases:
            taken.add(node.attr)
        elif isinstance(node, ast.Name):
            (loaded if isinstance(node.ctx, ast.Load) else bound).add(node.id)
        elif isinstance(node, ast.FunctionDef | ast.ClassDef | ast.arg):
            bound.add(node.arg if isinstance(node, ast.arg) else node.name)
        elif isinstance(node, ast.Call) and re.search("patch|setattr", ast.unparse(node.func)):
            targets = [arg.value for arg in node.args[:1] if isinstance(arg, ast.Constant)]
            libraries.update(str(target).rpartition(".")[0] for target in targets)
    # A star import must not let the student replace `pytest` or `len` in the test's own module.
    starred = loaded & (classes | functions) | loaded - bound - set(dir(builtins))
    taken |= starred if "*" in taken else set()
    # Nor may the student choose which names are classes: `class total` would get operators.
    capitalised = {n for n in taken - functions if n[0].isupper() and not n.isupper()}
    return Names(frozenset(taken & classes | capitalised), frozenset(starred), frozenset(libraries))


def _nodes(source: bytes) -> list[ast.AST]:
    try:
        return list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):
        return []  # pytest will say what is wrong with it
