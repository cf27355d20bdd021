"""What a Python file defines, found by reading its source and never by running it."""

import ast
from itertools import takewhile
from pathlib import Path
from typing import Any

from grader import pysource
from grader.errors import UsageError
from grader.exercise import Definitions, Parameters
from grader.exercise.layout import is_notebook
from grader.text import suggest


def python_source(filename: str, content: bytes) -> bytes:
    """Return a Python file's content as it is, or a notebook's code as one such file."""
    if not is_notebook(filename):
        return content
    from grader.notebook.code import notebook_code

    return notebook_code(filename, content).source


def parse(file: Path | bytes | None) -> list[ast.stmt]:
    """Return a file's statements, or none if it is absent or half written."""
    try:
        if isinstance(file, Path):
            file = python_source(file.name, file.read_bytes())
        return pysource.parse(file or b"").body
    except (OSError, UsageError, SyntaxError, ValueError, RecursionError, MemoryError):
        return []


def definitions_in(file: Path | bytes | None) -> Definitions:
    """Return the names of a file's top-level classes and functions."""
    statements = parse(file)
    return Definitions(
        classes=sorted(node.name for node in statements if isinstance(node, ast.ClassDef)),
        functions=sorted(node.name for node in statements if isinstance(node, ast.FunctionDef)),
    )


def parameters_in(path: Path | bytes | None) -> dict[str, Parameters]:
    """Return the parameters of each of a file's top-level functions, by its name."""
    functions = [node for node in parse(path) if isinstance(node, ast.FunctionDef)]
    return {function.name: _parameters(function.args) for function in functions}


def untouched(path: Path, function: str) -> bool:
    """Whether a function is still a stub: it uses none of its parameters."""
    for node in parse(path):
        if isinstance(node, ast.FunctionDef) and node.name == function:
            used = {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}
            return used.isdisjoint(_parameters(node.args).positional)
    return False


def misfit(parameters: Parameters, inputs: dict[str, Any]) -> str | None:
    """Say why a case's inputs don't fit the parameters, and the remedy. Return None if they do."""
    known = [*parameters.positional, *parameters.keyword]
    for name in inputs:
        if name not in known and not parameters.open_ended:
            return f"has no parameter `{name}`. {suggest(name, known)}"
    for name in parameters.required:
        if name not in inputs:
            return f"needs `{name}`. Add it to `input`."
    return None


def bind(parameters: Parameters, inputs: dict[str, Any]) -> tuple[str, ...]:
    """Return the inputs to pass by position, which end at the first gap. The rest go by keyword."""
    return tuple(takewhile(lambda name: name in inputs, parameters.positional))


def _parameters(arguments: ast.arguments) -> Parameters:
    positional = [argument.arg for argument in (*arguments.posonlyargs, *arguments.args)]
    keyword = [argument.arg for argument in arguments.kwonlyargs]
    defaults = zip(keyword, arguments.kw_defaults, strict=True)
    required = positional[: len(positional) - len(arguments.defaults)]
    required += [name for name, default in defaults if default is None]
    return Parameters(
        positional=tuple(positional),
        keyword=tuple(keyword),
        required=tuple(required),
        open_ended=bool(arguments.kwarg),
    )
