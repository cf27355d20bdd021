"""Finding a file's uses of names that it has not set, for the notes on that file."""

import ast
import dis
from collections.abc import Collection, Iterator
from types import CodeType


def unbound_names(code: CodeType, own: Collection[str] = ()) -> Iterator[tuple[int, str]]:
    """Yield the line and the name of each global that the code reads without having set it.

    It reads bytecode, where scopes are worked out: a local never loads by global name.
    """
    bound = set(own)
    for step in dis.get_instructions(code):
        if step.opname in ("STORE_NAME", "STORE_GLOBAL"):
            bound.add(step.argval)
        elif step.opname in ("LOAD_NAME", "LOAD_GLOBAL") and step.argval not in bound:
            lines = (line for start, end, line in code.co_lines() if start <= step.offset < end)
            yield next(lines, None) or code.co_firstlineno, step.argval
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from unbound_names(inner, bound if code.co_name == "<module>" else own)


def breakpoints_in(tree: ast.Module, code: CodeType) -> list[tuple[int, str]]:
    """Return the line and the name of each `breakpoint` or `pdb.set_trace`."""
    found = {use for use in unbound_names(code) if use[1] == "breakpoint"}
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(ast.Name("pdb") | ast.Call(), "set_trace"):
                found.add((node.lineno, "pdb.set_trace"))
            case ast.ImportFrom("pdb", names) if "set_trace" in (each.name for each in names):
                found.add((node.lineno, "pdb.set_trace"))
    return sorted(found)
