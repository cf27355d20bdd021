"""Turning a submission into code, once, before any of it has run."""

import __future__

import ast
import marshal
import warnings
from importlib.util import decode_source
from types import CodeType
from typing import Any

from grader.sandbox.child.forbidden import forbidden_uses
from grader.sandbox.child.loader import run_provided

_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def prepare(
    filename: str, sources: dict[str, bytes], provided: bytes, forbid: list[str]
) -> dict[str, Any]:
    """The compiled code, and what is wrong with the source, as (file, line, what) findings."""
    warnings.simplefilter("ignore")
    provided_tree = ast.parse(provided, "provided.py")
    originals = {name: node for node in provided_tree.body for name in _defines(node)}
    originals = {name: node for name, node in originals.items() if not name.startswith("_")}
    found: dict[str, Any] = {"syntax": [], "forbidden": [], "edited": [], "provided_error": ""}
    statements: list[tuple[int, CodeType]] = []
    for name, source in sources.items():
        try:
            tree = ast.parse(decode_source(source), name)
            code = compile(tree, name, "exec", dont_inherit=True)
        except (SyntaxError, ValueError, LookupError, RecursionError, MemoryError) as error:
            if name == filename:
                found["syntax"].append((name, *_explain(error, source)))
            continue
        found["forbidden"] += [(name, *use) for use in forbidden_uses(tree, code, forbid)]
        if name != filename:
            continue
        flags = code.co_flags & __future__.annotations.compiler_flag
        # One code object for each statement, so that a try-out line that raises stops only itself.
        for node in tree.body:
            if pasted := _pasted(node, originals):
                if _essence(node) != _essence(originals[pasted]):
                    found["edited"].append((name, node.lineno, pasted))
            elif not (statements and _is_text(node)):
                module = ast.Module([node], [])
                statements.append((node.lineno, compile(module, name, "exec", flags, True)))
    provided_code = compile(provided, "provided.py", "exec", dont_inherit=True)
    warnings.resetwarnings()
    try:
        run_provided(provided_code)
    except Exception as error:
        found["provided_error"] = repr(error)
    # The grader only passes these bytes on to later children, and never opens them.
    return {**found, "code": marshal.dumps((provided_code, list(originals), statements))}


def _explain(error: Exception, source: bytes) -> tuple[int, str]:
    remedy = "Save the file as UTF-8."
    if b"\0" in source:
        return 1, f"it is in UTF-16 or holds null bytes, which Python can't read. {remedy}"
    if isinstance(error, UnicodeDecodeError):
        line = source.count(b"\n", 0, error.start) + 1
        return line, f"this is not valid {error.encoding.upper()} (the file's encoding). {remedy}"
    if isinstance(error, SyntaxError) and error.lineno and "encoding" not in error.msg:
        return error.lineno, f"{type(error).__name__}: {error.msg}"
    if isinstance(error, SyntaxError | LookupError | ValueError):
        return 1, f"it is not in UTF-8 or another encoding that Python knows. {remedy}"
    return 1, "it is nested too deeply for Python to read."


def _defines(node: ast.stmt) -> list[str]:
    if isinstance(node, _Definition):
        return [node.name]
    targets = [node.target] if isinstance(node, ast.AnnAssign) else getattr(node, "targets", [])
    named = isinstance(node, ast.Assign | ast.AnnAssign)
    return [target.id for target in targets if named and isinstance(target, ast.Name)]


def _pasted(node: ast.stmt, originals: dict[str, ast.stmt]) -> str | None:
    """The provided name that this statement defines anew. `judge = cache(judge)` is no paste."""
    names = _defines(node)
    if len(names) != 1 or names[0] not in originals:
        return None
    same_kind = isinstance(node, _Definition) == isinstance(originals[names[0]], _Definition)
    return names[0] if same_kind or isinstance(getattr(node, "value", 0), ast.Lambda) else None


def _is_text(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _essence(node: Any) -> Any:
    """A definition without its docstrings and annotations, which change nothing."""
    if isinstance(node, list):
        return [_essence(item) for item in node if not _is_text(item)]
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return _defines(node), _essence(node.value)
    if isinstance(node, ast.AST):
        fields = [(k, v) for k, v in ast.iter_fields(node) if k not in ("annotation", "returns")]
        return type(node), [_essence(value) for _, value in fields]
    return node
