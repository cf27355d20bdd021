"""The docstrings of the author's stubs. They are found by reading the source, and never run."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from grader.exercise import Docstring, Exercise
from grader.exercise.modules import python_stubs
from grader.exercise.parameters import parse

_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def with_docstrings(exercise: Exercise) -> Exercise:
    """Return the exercise with its stubs' docstrings, which only some kinds of check need."""
    return replace(exercise, docstrings=docstrings_of(exercise))


def docstrings_of(exercise: Exercise) -> tuple[Docstring, ...]:
    """Return the stubs' docstrings that may hold examples, in the order of their files."""
    return tuple(
        Docstring(file=file, owner=owner, text=text, line=line)
        for file, source in python_stubs(exercise).items()
        for owner, text, line in _texts(ast.Module(parse(source), []), owner="")
        if ">>>" in text
    )


def _texts(scope: ast.Module | _Definition, owner: str) -> Iterator[tuple[str, str, int]]:
    """Yield the docstrings that doctest finds: in a module or a class, but not in a function."""
    if text := ast.get_docstring(scope, clean=False):
        yield owner, text, scope.body[0].lineno
    if not isinstance(scope, ast.Module | ast.ClassDef):
        return
    statements = list(_statements(scope))
    definitions = [node for node in statements if isinstance(node, _Definition)]
    last_of_each_name = {node.name: node for node in definitions if not _is_accessor(node)}
    for name, node in last_of_each_name.items():
        yield from _texts(node, f"{owner}.{name}".lstrip("."))
    if isinstance(scope, ast.Module):
        yield from _listed_texts(statements)


def _statements(parent: ast.AST) -> Iterator[ast.AST]:
    """Yield the definitions and assignments of a scope, also under an `if`, `try` or `with`."""
    for node in ast.iter_child_nodes(parent):
        match node:
            case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()])) | ast.expr():
                pass
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() | ast.Assign():
                yield node
            case _:
                yield from _statements(node)


def _is_accessor(node: _Definition) -> bool:
    """Whether it is a setter or a deleter. A property keeps the docstring of its getter."""
    decorators = [each.attr for each in node.decorator_list if isinstance(each, ast.Attribute)]
    return "setter" in decorators or "deleter" in decorators


def _listed_texts(statements: list[ast.AST]) -> Iterator[tuple[str, str, int]]:
    """Yield the texts of `__test__ = {"name": "..."}`, which doctest also runs."""
    for node in statements:
        match node:
            case ast.Assign([ast.Name("__test__")], ast.Dict(keys, values)):
                for pair in zip(keys, values, strict=True):
                    match pair:
                        case ast.Constant(str(name)), ast.Constant(str(text), lineno=line):
                            yield f"__test__.{name}", text, line
