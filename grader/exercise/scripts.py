"""Whether an exercise's file is only ever run, and is never used as a module."""

import ast

from grader.exercise import Exercise, layout
from grader.exercise.parameters import parse
from grader.pysource import imported_packages

PROGRAM_FIXTURES = "program", "reference_program"

_RUNNERS = {"subprocess", "runpy"}
_IMPORTERS = {"reload", "import_module", "__import__"}
_SIGNS_OF_A_TERMINAL = {"input", "stdin", "stdout", "argv", "capsys", "capfd", "redirect_stdout"}


def is_script(exercise: Exercise) -> bool:
    """Return whether the file is only run, where the exercise names nothing that is in it.

    The visible checks decide if they can, so that a students' copy gets the same answer.
    """
    for hidden in (False, True):
        keys = [case.key for case in exercise.subject_cases if case.hidden == hidden]
        keys = [key for key in keys if key != "rule"]  # a rule only reads the file
        nodes = nodes_of_checks(exercise, hidden)
        has_other_cases = any(key != "run" for key in keys)
        if has_other_cases or _takes_names(nodes, exercise.name):
            return False
        if keys or runs_the_file(nodes, exercise.name):
            return True
    return False


def nodes_of_checks(exercise: Exercise, hidden: bool) -> list[ast.AST]:
    """Return the syntax nodes of the checks, and of the helper packages that they import.

    A helper may be what runs the student's file.
    """
    nodes = _nodes_in(exercise, hidden, "*.py")
    nodes += _nodes_in(exercise, hidden, f"{layout.TESTS}/**/*.py")
    for package in imported_packages(nodes, relative=True) - {"*"}:
        nodes += _nodes_in(exercise, hidden, f"{package}/*.py")
    return nodes


def _nodes_in(exercise: Exercise, hidden: bool, pattern: str) -> list[ast.AST]:
    folder, nodes = exercise.checks_folder(hidden), list[ast.AST]()
    for path in folder.glob(pattern):
        name = path.relative_to(folder).as_posix()
        if name != layout.PROVIDED and layout.role(exercise, hidden, name) is layout.Role.AUTHORS:
            nodes += ast.walk(ast.Module(parse(path), []))
    return nodes


def _takes_names(nodes: list[ast.AST], module: str) -> bool:
    imports = [node for node in nodes if isinstance(node, ast.alias) and node.name == module]
    aliases = {"solution", *(alias.asname or module for alias in imports)}
    for node in nodes:
        match node:
            case ast.ImportFrom(name) if name == module:
                return True
            case ast.Attribute(ast.Name(name), attribute) if name in aliases:
                if attribute != "__file__":
                    return True
    return False


def runs_the_file(nodes: list[ast.AST], module: str) -> bool:
    """Return whether checks with these syntax nodes run the student's file as a program."""
    words = {word for node in nodes for word in _words(node)}
    parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
    if words & _RUNNERS or parameters.intersection(PROGRAM_FIXTURES):
        return True
    is_imported = any(isinstance(node, ast.alias) and node.name == module for node in nodes)
    return bool((is_imported or words & _IMPORTERS) and words & _SIGNS_OF_A_TERMINAL)


def _words(node: ast.AST) -> list[str]:
    """Return a node's names. A text counts by its last part, as in `patch("builtins.input")`."""
    match node:
        case ast.Name(word) | ast.Attribute(attr=word) | ast.alias(word) | ast.arg(word):
            return [word]
        case ast.ImportFrom(str(word)) | ast.Constant(str(word)):
            return [word.rpartition(".")[2]]
    return []
