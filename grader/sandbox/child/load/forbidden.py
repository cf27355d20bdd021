"""Finding uses of the names that an exercise forbids. It guides honest work, and is no guard."""

import ast
import dis
from collections.abc import Collection, Iterator
from contextlib import suppress
from types import CodeType


def forbidden_uses(tree: ast.Module, code: CodeType, forbid: list[str]) -> list[tuple[int, str]]:
    """Return the line and the name of each use of a forbidden name.

    In `forbid`, `sorted` is a built-in or a module, `.sort` a method, and `heapq.merge` a module's
    member.
    """
    if not forbid:
        return []
    uses = {*unbound_names(code), *_imports_and_attributes(tree)}
    return sorted(
        (line, name)
        for line, used in uses
        for name in forbid
        if f"{used.removeprefix('builtins.')}.".startswith(f"{name}.")
    )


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


def _imports_and_attributes(tree: ast.Module) -> Iterator[tuple[int, str]]:
    nodes = list(ast.walk(tree))
    modules = {"__builtins__": "builtins"}
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                modules[alias.asname or alias.name] = prefix + alias.name
                yield node.lineno, prefix + alias.name
    starred = [name[:-1] for name in modules.values() if name.endswith("*")]
    for node in nodes:
        if isinstance(node, ast.Name):
            yield from ((node.lineno, prefix + node.id) for prefix in starred)
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
            owner = node.value.id if isinstance(node.value, ast.Name) else ""
            if owner in modules:
                yield node.lineno, f"{modules[owner]}.{node.attr}"
            if owner != "self":
                yield node.lineno, f".{node.attr}"
        elif isinstance(node, ast.Call | ast.Subscript):
            yield from ((node.lineno, name) for name in _named_by_text(node, modules))


def _named_by_text(node: ast.expr, modules: dict[str, str]) -> Iterator[str]:
    """Yield what `getattr(xs, "sort")`, `__import__("heapq")` or `eval("sorted")` reaches."""
    match node:
        case ast.Call(ast.Name("getattr"), [owner, ast.Constant(str(name)), *_]):
            yield f".{name}"
            if isinstance(owner, ast.Name) and owner.id in modules:
                yield f"{modules[owner.id]}.{name}"
        case ast.Subscript(ast.Name("__builtins__"), ast.Constant(str(name))):
            yield name
        case ast.Call(ast.Name(how) | ast.Attribute(_, how), [ast.Constant(str(text)), *_]):
            if how in ("__import__", "import_module"):
                yield text
            elif how in ("eval", "exec") and isinstance(node.func, ast.Name):
                with suppress(SyntaxError, ValueError):
                    tree = ast.parse(text.strip())
                    code = compile(tree, "<text>", "exec")
                    uses = *unbound_names(code), *_imports_and_attributes(tree)
                    yield from (name for _, name in uses)
