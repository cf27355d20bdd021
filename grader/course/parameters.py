"""Matching a case's named inputs to parameters, by reading source and never running it."""

import ast
from pathlib import Path
from typing import Any

from grader.course.exercise import Signature
from grader.course.yaml_files import suggest


def parse(path: Path | None) -> list[ast.stmt]:
    """A file's statements, or none where it is absent or half written."""
    try:
        return ast.parse(path.read_bytes()).body if path else []
    except (OSError, SyntaxError, ValueError, RecursionError, MemoryError):
        return []


def signatures(path: Path | None) -> dict[str, Signature]:
    return {n.name: _signature(n.args) for n in parse(path) if isinstance(n, ast.FunctionDef)}


def untouched(path: Path, function: str) -> bool:
    """Whether a function is still a stub: it uses none of its parameters."""
    for node in parse(path):
        if isinstance(node, ast.FunctionDef) and node.name == function:
            used = {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}
            return used.isdisjoint(_signature(node.args).positional)
    return False


def misfit(signature: Signature, inputs: dict[str, Any]) -> str | None:
    """Why the inputs don't fit, with the remedy."""
    known = [*signature.positional, *signature.keyword]
    for name in inputs:
        if name not in known and not signature.open_ended:
            return f"has no parameter `{name}`. {suggest(name, known)}"
    for name in signature.required:
        if name not in inputs:
            return f"needs `{name}`. Add it to `input`."
    return None


def bind(signature: Signature, inputs: dict[str, Any]) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """By position as far as the inputs go without a gap, and by keyword after that."""
    rest, args = dict(inputs), []
    for name in signature.positional:
        if name not in rest:
            break
        args.append(rest.pop(name))
    return tuple(args), rest


def _signature(arguments: ast.arguments) -> Signature:
    positional = [a.arg for a in (*arguments.posonlyargs, *arguments.args)]
    keyword = dict(zip((a.arg for a in arguments.kwonlyargs), arguments.kw_defaults, strict=True))
    required = positional[: len(positional) - len(arguments.defaults)]
    required += [name for name, default in keyword.items() if default is None]
    return Signature(tuple(positional), tuple(keyword), tuple(required), bool(arguments.kwarg))
