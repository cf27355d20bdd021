"""The names of an implementation that a student's tests may use."""

import ast

from grader.course.docstrings import python_stubs
from grader.course.exercise import Exercise, module_name, several
from grader.course.modules import is_code
from grader.course.parameters import definitions_in, parse
from grader.intake.submission import Submission

Interface = dict[str, list[str]]  # by module


def shared_interface(exercise: Exercise, implementations: list[Submission]) -> Interface:
    """What the task names, and the functions and classes that they all define.

    It is the same for each of them, so a helper that only one has can't give it away.
    """
    each = [_sources(exercise, implementation) for implementation in implementations]
    stubs = {module_name(file): source for file, source in python_stubs(exercise).items()}
    dotted = [name if "." in name else f"{exercise.name}.{name}" for name in exercise.functions]
    dotted += [f"{exercise.name}.{name}" for name in several(exercise.settings.classes)]
    named = [name.rpartition(".") for name in dotted]
    interface = {}
    for module in each[0]:
        names = set.intersection(*(_defined(sources.get(module, b"")) for sources in each))
        names |= {name for owner, _, name in named if owner == module}
        names |= _defined(stubs.get(module, b"")) | _other_names(stubs.get(module, b""))
        names |= _passed_on(each[0][module]) if module in exercise.packages else set()
        interface[module] = _public(names)
    return interface


def own_interface(exercise: Exercise, submission: Submission) -> Interface:
    """The student's own code has nothing to hide."""
    return {
        module: _public(_defined(source) | _other_names(source) | _passed_on(source))
        for module, source in _sources(exercise, submission).items()
    }


def _sources(exercise: Exercise, submission: Submission) -> dict[str, bytes]:
    """By module. A package without `__init__.py` is an empty one."""
    sources = {exercise.name: submission.source} if submission.has_main_file else {}
    for file, source in submission.files.items():
        if is_code(exercise, file):
            sources[module_name(file)] = source
    for module in list(sources):
        while module := module.rpartition(".")[0]:
            sources.setdefault(module, b"")
    return sources


def _defined(source: bytes) -> set[str]:
    definitions = definitions_in(source)
    return {*definitions.functions, *definitions.classes}


def _other_names(source: bytes) -> set[str]:
    """Those that the top level assigns to."""
    statements = [node for node in parse(source) if isinstance(node, ast.Assign | ast.AnnAssign)]
    names = [node for each in statements for node in ast.walk(each) if isinstance(node, ast.Name)]
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def _passed_on(source: bytes) -> set[str]:
    """As by `from .cart import total`."""
    imports = [node for node in parse(source) if isinstance(node, ast.ImportFrom)]
    return {alias.asname or alias.name for node in imports for alias in node.names} - {"*"}


def _public(names: set[str]) -> list[str]:
    return sorted(name for name in names if not name.startswith("_"))
