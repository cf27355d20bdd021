"""A check which asserts that the student's code has left some data in provided.py as it was.

The check looks at the checker's copy, which no student can reach, so it would always pass. The
student's copy is therefore read before the check and after it.
"""

import ast
import inspect
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from textwrap import dedent
from typing import Any

from grader.sandbox.faults import Fault
from grader.sandbox.mirror.wholes import is_whole
from grader.sandbox.session import Session
from grader.values import PROVIDED, wire

_COPIERS = {"copy", "deepcopy", "dict", "list", "set", "tuple", "sorted"}
_DISPLAYS = ast.List, ast.Dict, ast.Set


def asserted_unchanged(check: Any) -> list[str]:
    """Return the provided containers that a function compares with a literal or an earlier copy."""
    names = vars(sys.modules[PROVIDED]) if PROVIDED in sys.modules else {}
    used = getattr(getattr(check := inspect.unwrap(check), "__code__", None), "co_names", ())
    data = [name for name in used if name in names and _can_change(names[name])]
    if not data:
        return []
    with suppress(OSError, SyntaxError):
        nodes = [*ast.walk(ast.parse(dedent(inspect.getsource(check))))]
        return [name for name in data if _is_guarded(name, nodes) and _fits(names[name])]
    return []


@contextmanager
def held_unchanged(session: Session, names: list[str]) -> Iterator[None]:
    """Give the session a fault, if the student's copy of any of these changes meanwhile."""
    before = {name: _read(session, name) for name in names if name not in session.tallies}
    yield
    for name in before:
        after = _read(session, name)
        if before[name] and after and not wire.are_alike(before[name], after):
            session.fault = Fault("failed", f"Your code changed `{name}`. Work on a copy.")


def _read(session: Session, name: str) -> wire.Flat:
    with suppress(AttributeError, Fault):  # the session keeps a fault
        session.request("__getattr__", session.module, name)
        return session.last_result and session.last_result.returned()
    return None


def _can_change(value: Any) -> bool:
    return isinstance(value, list | dict | set) or is_whole(value)


def _fits(value: Any) -> bool:
    with suppress(wire.WireError):
        return len(wire.pack(wire.flatten(value, repr))) < wire.MAX_BYTES // 2
    return False


def _is_guarded(name: str, nodes: list[ast.AST]) -> bool:
    copies = {
        ast.unparse(node.targets[0])
        for node in nodes
        if isinstance(node, ast.Assign) and _is_copy(node.value, name)
    }
    for node in nodes:
        match node:
            case (
                ast.Compare(one, [ast.Eq()], [other])
                | ast.Call(ast.Attribute(one, "equals"), [other])
                | ast.Call(_, [one, other])
            ):
                for data, earlier in (one, other), (other, one):
                    is_literal = _is_literal(earlier) and _compares(node)
                    if _is(data, name) and (is_literal or ast.unparse(earlier) in copies):
                        return True
    return False


def _is_literal(node: ast.expr) -> bool:
    return isinstance(node, _DISPLAYS) and not any(isinstance(n, ast.Name) for n in ast.walk(node))


def _compares(node: ast.AST) -> bool:
    return not isinstance(node, ast.Call) or "assert" in ast.unparse(node.func)


def _is_copy(node: ast.expr, name: str) -> bool:
    match node:
        case ast.Call(ast.Attribute(data, "copy")) | ast.Subscript(data, ast.Slice(None, None)) if (
            _is(data, name)
        ):
            return True
        case ast.Call(ast.Name(copier) | ast.Attribute(_, copier), [data]):
            return copier in _COPIERS and _is(data, name)
    return False


def _is(node: ast.expr, name: str) -> bool:
    return ast.unparse(node) in (name, f"{PROVIDED}.{name}")
