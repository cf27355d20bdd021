"""Which statement, and which loops, each line of a student's file belongs to."""

import ast
import os
from collections.abc import Iterator
from typing import NamedTuple

from grader.pysource import Definition, parse

Statement = ast.stmt | ast.ExceptHandler
Loop = ast.For | ast.AsyncFor | ast.While


class OutlinedLine(NamedTuple):
    """Where one line stands in its file's structure."""

    statement: Statement
    loops: tuple[Loop, ...]  # around it in its function, outermost first. A loop is in itself
    is_clean_up: bool  # it may run after a `return`, as the end of a `with` or a `finally` does
    has_handler: bool  # a `finally` or a handler may run before an exception leaves its function


Outline = dict[int, OutlinedLine]


class Outlines:
    """The outlines of the files in a scratch folder. Each is read when it is first asked for."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._known: dict[str, Outline] = {}

    def of(self, filename: str) -> Outline:
        """Return a file's outline, or an empty one if the file is not the student's.

        Theirs are known by being compiled under relative names.
        """
        if filename not in self._known:
            self._known[filename] = {} if os.path.isabs(filename) else self._read(filename)
        return self._known[filename]

    def _read(self, filename: str) -> Outline:
        outline: Outline = {}
        try:
            with open(os.path.join(self._folder, filename), "rb") as file:
                source = file.read()
            _add(outline, parse(source), (), is_clean_up=False, has_handler=False)
        except (OSError, SyntaxError, ValueError, RecursionError):
            return {}
        return outline


def _add(
    outline: Outline, parent: ast.AST, loops: tuple[Loop, ...], is_clean_up: bool, has_handler: bool
) -> None:
    has_handler = _has_handler(parent) or (has_handler and not isinstance(parent, Definition))
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, ast.match_case):
            _add(outline, node, loops, is_clean_up, has_handler)
        elif isinstance(node, Statement):
            around = _loops_around(node, parent, loops)
            is_final = is_clean_up or node in getattr(parent, "finalbody", ())
            is_with = isinstance(node, ast.With | ast.AsyncWith)
            line = OutlinedLine(node, around, is_final or is_with, has_handler)
            shares_its_line = node.lineno == getattr(parent, "lineno", 0)  # as in `if x: return y`
            if not shares_its_line:
                outline.update(dict.fromkeys(range(node.lineno, last_line(node) + 1), line))
            _add(outline, node, around, is_final, has_handler)


def _has_handler(node: ast.AST) -> bool:
    if not isinstance(node, ast.Try):
        return False
    handling = (inner for handler in node.handlers for inner in ast.walk(handler))
    return bool(node.finalbody) or any(isinstance(inner, ast.Raise) for inner in handling)


def _loops_around(node: Statement, parent: ast.AST, loops: tuple[Loop, ...]) -> tuple[Loop, ...]:
    if isinstance(parent, Definition):
        loops = ()
    elif isinstance(parent, Loop) and node in parent.orelse:
        loops = loops[:-1]
    return (*loops, node) if isinstance(node, Loop) else loops


def last_line(node: Statement | ast.expr) -> int:
    return node.end_lineno or node.lineno


def expressions_on(statement: ast.AST, line: int) -> Iterator[ast.expr]:
    """Yield a statement's outermost expressions that touch the line."""
    for node in ast.iter_child_nodes(statement):
        if not isinstance(node, ast.expr):
            yield from expressions_on(node, line)
        elif node.lineno <= line <= last_line(node):
            yield node


def returns_on(statement: Statement, line: int) -> bool:
    """Whether a `return` stands on that line, perhaps after an `if`."""
    returns = (node for node in ast.walk(statement) if isinstance(node, ast.Return))
    return any(node.lineno <= line <= last_line(node) for node in returns)


def never_repeats(loop: Loop) -> bool:
    """Whether every way through a loop's body ends in `return`.

    A body that opens with `return` doesn't count, since it may mean "the first one".
    """
    if isinstance(loop.body[0], ast.Return):
        return False
    jumps = any(isinstance(node, ast.Continue | ast.Break) for node in ast.walk(loop))
    return _always_returns(loop.body) and not jumps


def _always_returns(body: list[ast.stmt]) -> bool:
    for statement in body:
        match statement:
            case ast.Return():
                return True
            case ast.If(body=then, orelse=otherwise):
                if _always_returns(then) and _always_returns(otherwise):
                    return True
    return False
