"""Showing a property's failed `assert` with the values that it compared.

pytest does this for suites. Importing it for properties would double the time of a grading.
"""

import ast
import linecache
from contextlib import suppress
from textwrap import dedent
from traceback import FrameSummary, walk_tb
from typing import Any

from grader.sandbox.faults import Fault
from grader.text import printable
from grader.values import is_structure, wire
from grader.values.show import show
from grader.values.texts import look_alikes

SIDES = "@left", "@right"  # no Python source can use these names


def keep_sides(tree: ast.Module) -> ast.Module:
    """Rewrite `assert a == b` so that a and b stay in the frame."""
    for node in ast.walk(tree):
        if _is_comparison(node):
            test = node.test  # type: ignore[attr-defined]
            test.left, test.comparators[0] = (
                ast.copy_location(ast.NamedExpr(ast.Name(name, ast.Store()), side), side)
                for name, side in zip(SIDES, (test.left, test.comparators[0]), strict=True)
            )
    return ast.fix_missing_locations(tree)


def explain(frame: FrameSummary, error: BaseException) -> str:
    """Return the statement that failed, with a comparison's two sides and without its message."""
    node = _statement(frame)
    if not isinstance(node, ast.Assert):
        return printable(frame.line or "", 300)
    lines = [printable(f"assert {ast.unparse(node.test)}", 300)]
    if _is_comparison(node) and type(error) is AssertionError:
        values = [*walk_tb(error.__traceback__)][-1][0].f_locals
        try:
            if differs := explain_structures(*(values[name] for name in SIDES)):
                return "\n".join([*lines, *differs])
            # By way of the wire, which refuses proxies: showing one would call the student's code.
            sides = [wire.copy(values[name]) for name in SIDES]
        except (KeyError, wire.WireError):
            return lines[0]
        lines += [f"left:  {show(sides[0], 300)}", f"right: {show(sides[1], 300)}"]
        if remark := look_alikes(*sides):
            lines.append(f"{remark}.")
    return "\n".join(lines)


def explain_structures(left: Any, right: Any) -> list[str]:
    """Return lines that show two objects of a provided class, and where they differ."""
    if not (is_structure(left) or is_structure(right)):
        return []
    from grader.values.compare import difference

    with suppress(Exception, Fault):  # they may hold the student's own objects
        lines = [f"left:  {show(left, 300)}", f"right: {show(right, 300)}"]
        found = difference(right, left, tolerance=0)
        if found and found.is_in_structure:
            from grader.values.structures import path_text

            lines.append(f"They differ at {path_text(found.path)}.")
        return [printable(line) for line in lines]
    return []


def explain_look_alikes(operator: str, left: object, right: object) -> list[str]:
    """Return lines for a suite's failed comparison, if two texts in it look alike and differ."""
    try:
        left, right = wire.copy(left), wire.copy(right)
    except wire.WireError:
        return []
    remark = look_alikes(left, right)
    return [f"{show(left, 200)} {operator} {show(right, 200)}", f"{remark}."] if remark else []


def _is_comparison(node: ast.AST) -> bool:
    test = node.test if isinstance(node, ast.Assert) else None
    return isinstance(test, ast.Compare) and len(test.ops) == 1


def _statement(frame: FrameSummary) -> ast.stmt | None:
    lines = linecache.getlines(frame.filename)[(frame.lineno or 1) - 1 :]
    for length in range(1, min(len(lines), 8) + 1):
        try:
            return ast.parse(dedent("".join(lines[:length]))).body[0]
        except (SyntaxError, IndexError):
            continue
    return None
