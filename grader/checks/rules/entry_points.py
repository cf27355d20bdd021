"""Finding where grading enters a student's code, and which modules are the author's."""

import ast
import re
from collections.abc import Iterator

from grader.checks.rules.words import AuthorsNames
from grader.exercise import Exercise, layout, module_name, several
from grader.exercise.copies import is_handed_out, read_ledger
from grader.exercise.modules import is_students_module, python_stubs
from grader.exercise.parameters import parse
from grader.exercise.scripts import nodes_of_checks, runs_the_file
from grader.pysource import imported_modules, name_bound_by
from grader.sandbox.operations.rules import AS_PROGRAM

_EXAMPLE = re.compile(r">>> (.*(?:\n *\.\.\. .*)*)")
_NEXT_LINE = re.compile(r"\n *\.\.\. ")
_MODULE_IN_PROSE = re.compile(r"(?:`|import |from )(\w+)|(\w+)\.py\b")
_NAME_OR_FILE = re.compile(r"[^\W\d][\w./]*")


def entry_points(exercise: Exercise) -> tuple[str, ...]:
    """Return the names that checks may take from the student's files.

    One like `.push` is an attribute of who knows what: it may be a method, a function or a class.
    """
    names = {*exercise.functions, *several(exercise.settings.classes)}
    for case in exercise.subject_cases:
        names.add(AS_PROGRAM if case.key == "run" else getattr(case.entry, "variable", ""))
    if exercise.release and exercise.release.entry_points and is_handed_out(exercise):
        names.update(exercise.release.entry_points)
    else:
        names.update(_used_by_checks(exercise, hidden=False))
        names.update(_asked_for(_used_by_checks(exercise, hidden=True), exercise))
    names.discard("")
    return tuple(sorted(names or [AS_PROGRAM]))


def given_modules(exercise: Exercise) -> tuple[tuple[str, bytes], ...]:
    """Return the author's modules that a student may import. No rule looks inside them."""
    files = layout.authors_files(exercise, hidden=False)
    if delivered := read_ledger(exercise.root):  # in a copy, the others are the student's
        files = {name: path for name, path in files.items() if exercise.shown(path) in delivered}
    # Outside a copy, the stub may be the student's work, and import a helper of their own.
    is_stub_sure = is_handed_out(exercise) or not exercise.reference
    sources = [exercise.reference, *(python_stubs(exercise).values() if is_stub_sure else ())]
    named = {"".join(found) for found in _MODULE_IN_PROSE.findall(_task(exercise))}
    for source in sources:  # it grows, as one given module imports the next
        named.update(imported_modules(ast.walk(ast.Module(parse(source), []))))
        sources += [
            path
            for name, path in files.items()
            if name.endswith(".py") and module_name(name) in named and path not in sources
        ]
    return tuple((name, path.read_bytes()) for name, path in files.items() if path in sources)


def _used_by_checks(exercise: Exercise, hidden: bool) -> set[str]:
    """Return the names that the visible or the hidden doctests and checks in Python may take."""
    cases = [case for case in exercise.subject_cases if case.hidden == hidden]
    texts = [getattr(case.entry, "doctest", "") for case in cases]
    texts += [] if hidden else [docstring.text for docstring in exercise.docstrings]
    nodes = nodes_of_checks(exercise, hidden)
    names = {*_taken_by(nodes, exercise)}.union(*map(_read_by_examples, texts))
    has_figures = any(isinstance(node, ast.arg) and node.arg == "figures" for node in nodes)
    return names | {AS_PROGRAM} if has_figures or runs_the_file(nodes, exercise.name) else names


def _asked_for(names: set[str], exercise: Exercise) -> Iterator[str]:
    """Yield those of the hidden checks' names that a student is to define.

    A students' copy is told them, and any other may be a part of an answer.
    """
    known = AuthorsNames(exercise).defined
    if not exercise.reference:
        known |= {*re.findall(r"\w+", _task(exercise))}
    for name in names:
        module, _, last = name.rpartition(".")
        is_file = name in (AS_PROGRAM, exercise.stub.name) or exercise.declares(name)
        if is_file or last in known or (module and _is_students(module, exercise)):
            yield name


def _task(exercise: Exercise) -> str:
    path = exercise.folder / "README.md"
    return path.read_text("utf-8", "replace") if path.is_file() else ""


def _is_students(module: str, exercise: Exercise) -> bool:
    return module == exercise.name or is_students_module(exercise, module)


def _read_by_examples(text: str) -> set[str]:
    """Return the names that `>>>` examples read without setting them, and their attributes."""
    sources = [_NEXT_LINE.sub("\n", example) for example in _EXAMPLE.findall(text)]
    nodes = [node for each in sources for top in parse(each.encode()) for node in ast.walk(top)]
    own = {name_bound_by(node) for node in nodes if not isinstance(node, ast.alias)}
    names = {node.id for node in nodes if isinstance(node, ast.Name)} - own
    return names | {f".{node.attr}" for node in nodes if isinstance(node, ast.Attribute)}


def _taken_by(nodes: list[ast.AST], exercise: Exercise) -> Iterator[str]:
    """Yield the names that checks in Python import, look up as attributes, or hold as text."""
    imports = [alias for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    modules = {alias.asname or alias.name: alias.name for alias in imports}
    modules["solution"] = exercise.name
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    unset = names - {
        node.arg if isinstance(node, ast.arg) else name_bound_by(node) for node in nodes
    }
    for node in nodes:
        match node:
            case ast.ImportFrom(str(module), aliases) if _is_students(module, exercise):
                taken = unset if aliases[0].name == "*" else [alias.name for alias in aliases]
                yield from (f"{module}.{name}" for name in taken)
            case ast.Attribute(ast.Name(owner), name) if owner in modules:
                yield from [f"{modules[owner]}.{name}"] * _is_students(modules[owner], exercise)
            case ast.Attribute(owner, name) if getattr(owner, "id", "") != "self":
                yield f".{name}"
            case ast.Constant(str(text)) if _NAME_OR_FILE.fullmatch(text):
                if text.endswith(".py") or ("getattr" in names and text != AS_PROGRAM):
                    yield text
