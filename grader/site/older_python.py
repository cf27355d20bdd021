"""Warning of code that runs in a browser's Python, but not in the older one that the course uses.

Otherwise a file could pass every check on the site, and earn nothing when it is handed in.
"""

import ast
import builtins
import io
import tokenize
from collections.abc import Collection, Iterator
from math import inf

from grader import pysource
from grader.exercise.parameters import parse

Version = tuple[int, int]
Problem = tuple[int, str]  # a line, and what is wrong there

VERSION_FILE = "python-version.json"  # in the site's copy of the course
_FREER_F_STRINGS = 3, 12
_LAZY_ANNOTATIONS = 3, 14


def first_problem(source: bytes, version: Version, provided: Collection[str]) -> Problem | None:
    """Return the first line that Python `version` would reject, and why, or None."""
    tree = ast.Module(parse(source), [])
    if not tree.body:  # the grading itself reports a file that no Python can read
        return None
    problems = [*_newer_syntax(source, version)]
    if version < _FREER_F_STRINGS:
        problems += _newer_f_strings(source)
    if version < _LAZY_ANNOTATIONS:
        problems += _early_annotations(tree, provided)
    return min(problems, default=None)


def _newer_syntax(source: bytes, version: Version) -> Iterator[Problem]:
    try:
        pysource.parse(source, version=version)
    except SyntaxError as error:
        yield error.lineno or 1, f"{error.msg}."


def _newer_f_strings(source: bytes) -> Iterator[Problem]:
    """Yield the f-strings that need Python 3.12. The parser accepts them for any version."""
    quotes: list[str] = []  # of the f-strings that are open
    for token in tokenize.tokenize(io.BytesIO(source).readline):
        kind, line = tokenize.tok_name[token.type], token.start[0]
        if quotes and kind in ("STRING", "FSTRING_START"):
            if any(quote in token.string for quote in quotes):
                yield line, "a string inside an f-string needs the other kind of quotes."
            elif "\\" in token.string:
                yield line, "an f-string can't have a backslash between its braces."
        if kind == "NL" and any(len(quote) == 1 for quote in quotes):
            yield line, "an f-string can't go on to the next line."
        if kind == "FSTRING_START":
            quotes.append(token.string.lstrip("fFrR"))
        elif kind == "FSTRING_END":
            quotes.pop()


def _early_annotations(tree: ast.Module, provided: Collection[str]) -> Iterator[Problem]:
    """Yield the annotations that use a name before it is defined, which needs Python 3.14."""
    bound_after = dict.fromkeys([*vars(builtins), *provided], 0)
    for name, line in sorted(_bindings(tree), key=lambda binding: binding[1]):
        bound_after.setdefault(name, line)
    if "*" in bound_after or "annotations" in bound_after:  # the latter is from __future__
        return
    for annotation in _annotations(tree.body):
        for node in ast.walk(annotation):
            if isinstance(node, ast.Name) and bound_after.get(node.id, inf) >= node.lineno:
                advice = "Import it, or put the annotation in quotes."
                yield node.lineno, f"`{node.id}` is not yet defined there. {advice}"


def _bindings(tree: ast.Module) -> Iterator[tuple[str, int]]:
    """Yield each name that is bound anywhere, with the line after which it exists."""
    for node in ast.walk(tree):
        if name := pysource.name_bound_by(node):
            yield name, getattr(node, "end_lineno", 0)
        yield from ((each.name, 0) for each in getattr(node, "type_params", ()))


def _annotations(statements: list[ast.stmt]) -> Iterator[ast.expr]:
    """Yield the annotations that are evaluated while the file loads."""
    for node in statements:
        match node:
            case ast.AnnAssign():
                yield node.annotation
            case ast.ClassDef():
                yield from _annotations(node.body)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                parameters = [each for each in ast.walk(node.args) if isinstance(each, ast.arg)]
                yield from filter(None, [node.returns, *(each.annotation for each in parameters)])
