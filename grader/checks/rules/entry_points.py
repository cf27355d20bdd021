"""Finding where grading enters a student's code, and which modules are the author's."""

import ast
import re
from collections.abc import Iterator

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
    texts = [docstring.text for docstring in exercise.docstrings]
    for case in exercise.subject_cases:
        names.add(AS_PROGRAM if case.key == "run" else getattr(case.entry, "variable", ""))
        texts.append(getattr(case.entry, "doctest", ""))
    names.update(*map(_read_by_examples, texts))
    for hidden in (False, True):
        nodes = nodes_of_checks(exercise, hidden)
        names.update(_taken_by(nodes, exercise))
        has_figures = any(isinstance(node, ast.arg) and node.arg == "figures" for node in nodes)
        if has_figures or runs_the_file(nodes, exercise.name):
            names.add(AS_PROGRAM)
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
    task = exercise.folder / "README.md"
    prose = task.read_text("utf-8", "replace") if task.is_file() else ""
    named = {"".join(found) for found in _MODULE_IN_PROSE.findall(prose)}
    for source in sources:  # it grows, as one given module imports the next
        named.update(imported_modules(ast.walk(ast.Module(parse(source), []))))
        sources += [
            path
            for name, path in files.items()
            if name.endswith(".py") and module_name(name) in named and path not in sources
        ]
    return tuple((name, path.read_bytes()) for name, path in files.items() if path in sources)


def _read_by_examples(text: str) -> set[str]:
    """Return the names that `>>>` examples read without setting them, and their attributes."""
    sources = [_NEXT_LINE.sub("\n", example) for example in _EXAMPLE.findall(text)]
    nodes = [node for each in sources for top in parse(each.encode()) for node in ast.walk(top)]
    own = {name_bound_by(node) for node in nodes if not isinstance(node, ast.alias)}
    names = {node.id for node in nodes if isinstance(node, ast.Name)} - own
    return names | {f".{node.attr}" for node in nodes if isinstance(node, ast.Attribute)}


def _taken_by(nodes: list[ast.AST], exercise: Exercise) -> Iterator[str]:
    """Yield the names that checks in Python import, look up as attributes, or hold as text."""

    def is_students(module: str) -> bool:
        return module == exercise.name or is_students_module(exercise, module)

    imports = [alias for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    modules = {alias.asname or alias.name: alias.name for alias in imports}
    modules["solution"] = exercise.name
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    unset = names - {
        node.arg if isinstance(node, ast.arg) else name_bound_by(node) for node in nodes
    }
    for node in nodes:
        match node:
            case ast.ImportFrom(str(module), aliases) if is_students(module):
                taken = unset if aliases[0].name == "*" else [alias.name for alias in aliases]
                yield from (f"{module}.{name}" for name in taken)
            case ast.Attribute(ast.Name(owner), name) if owner in modules:
                yield from [f"{modules[owner]}.{name}"] * is_students(modules[owner])
            case ast.Attribute(owner, name) if getattr(owner, "id", "") != "self":
                yield f".{name}"
            case ast.Constant(str(text)) if _NAME_OR_FILE.fullmatch(text):
                if text.endswith(".py") or ("getattr" in names and text != AS_PROGRAM):
                    yield text
