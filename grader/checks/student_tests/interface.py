"""The names of an implementation that a student's tests may use."""

import ast
from pathlib import Path

from grader.exercise import Exercise, module_name, several
from grader.exercise.modules import is_code, python_stubs
from grader.exercise.parameters import definitions_in, parse
from grader.sandbox.operations.student_tests import Interface
from grader.storage import digest
from grader.submission import Submission
from grader.submission.reading import read_submission


def read_implementations(exercise: Exercise) -> dict[Path, Submission]:
    """Read the reference, and then the known mistakes."""
    paths = filter(None, [exercise.reference, *exercise.mistakes])
    return {path: read_submission(exercise, path) for path in paths}


def shared_interface(exercise: Exercise, implementations: list[Submission]) -> Interface:
    """Return the names that the task gives, and the functions and classes that all of them define.

    It is the same for each implementation, so a helper that only one has can't give it away.
    """
    each = [_sources(exercise, implementation) for implementation in implementations]
    stubs = {module_name(file): source for file, source in python_stubs(exercise).items()}
    dotted = [name if "." in name else f"{exercise.name}.{name}" for name in exercise.functions]
    dotted += [f"{exercise.name}.{name}" for name in several(exercise.settings.classes)]
    named = [name.rpartition(".") for name in dotted]
    interface = {}
    for module in each[0]:
        names = set.intersection(*(_defined(sources.get(module, b"")) for sources in each))
        names |= set.intersection(*(_made_classes(sources.get(module, b"")) for sources in each))
        names |= {name for owner, _, name in named if owner == module}
        names |= _defined(stubs.get(module, b"")) | _other_names(stubs.get(module, b""))
        names |= _imported(each[0][module]) if module in exercise.packages else set()
        interface[module] = _public(names)
    return interface


def own_interface(exercise: Exercise, submission: Submission) -> Interface:
    """Return those of a student's own names that their tests will also find when graded.

    This is for a students' copy, which knows only hashes of them.
    """
    released = exercise.release.testable if exercise.release else []
    interface = {}
    for module, source in _sources(exercise, submission).items():
        names = _public(_defined(source) | _other_names(source) | _imported(source))
        interface[module] = [name for name in names if digest(module, name) in released]
    return interface


def hashed_interface(exercise: Exercise) -> list[str]:
    """Return the interface as hashes, so a students' copy doesn't list the reference's names."""
    if not (exercise.settings.student_tests and exercise.reference):
        return []
    interface = shared_interface(exercise, list(read_implementations(exercise).values()))
    return sorted(digest(module, name) for module, names in interface.items() for name in names)


def withheld_names(exercise: Exercise) -> list[str]:
    """Return the reference's public names that tests can't use, because some mistake lacks them."""
    implementations = list(read_implementations(exercise).values())
    interface = shared_interface(exercise, implementations)
    return [
        f"{module}.{name}"
        for module, source in _sources(exercise, implementations[0]).items()
        for name in _public(_defined(source))
        if name not in interface[module]
    ]


def _sources(exercise: Exercise, submission: Submission) -> dict[str, bytes]:
    """Return the source of each module. A package without `__init__.py` is an empty one."""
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
    """Return the names that the top level assigns to."""
    statements = [node for node in parse(source) if isinstance(node, ast.Assign | ast.AnnAssign)]
    names = [node for each in statements for node in ast.walk(each) if isinstance(node, ast.Name)]
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def _made_classes(source: bytes) -> set[str]:
    """Return the assigned names that look like classes', as after `Point = namedtuple(...)`."""
    return {name for name in _other_names(source) if name[0].isupper() and not name.isupper()}


def _imported(source: bytes) -> set[str]:
    """Return the names that the top level imports, as by `from .cart import total`."""
    imports = [node for node in parse(source) if isinstance(node, ast.ImportFrom)]
    return {alias.asname or alias.name for node in imports for alias in node.names} - {"*"}


def _public(names: set[str]) -> list[str]:
    return sorted(name for name in names if not name.startswith("_"))
