"""Finding a student's work in the exercise's own folder."""

import ast
from pathlib import Path

from grader.exercise import Exercise, several
from grader.exercise.parameters import parse


def own_file(exercise: Exercise, folder: Path | None = None) -> Path:
    """NAME.py, or NAME.ipynb where there is one and NAME.py holds no work."""
    script = (folder or exercise.folder) / exercise.stub.name
    notebook = script.with_suffix(".ipynb")
    unused = notebook.is_file() and (not script.exists() or is_unwritten(exercise, script))
    return notebook if unused else script


def is_unwritten(exercise: Exercise, path: Path) -> bool:
    """Whether the functions to be written still look like stubs."""
    wanted = {*exercise.functions, *several(exercise.settings.classes)}
    tops = [top for top in parse(path) if not wanted or getattr(top, "name", None) in wanted]
    functions = [n for top in tops for n in ast.walk(top) if isinstance(n, ast.FunctionDef)]
    return bool(functions) and all(_is_filler(s, f) for f in functions for s in f.body)


def _is_filler(statement: ast.stmt, function: ast.FunctionDef) -> bool:
    if isinstance(statement, ast.Return) and not function.args.args:
        return False  # where there is no input, a constant can be the answer
    if isinstance(statement, ast.Expr | ast.Return):
        return not any(isinstance(node, ast.Name) for node in ast.walk(statement))
    return isinstance(statement, ast.Pass | ast.Raise)
