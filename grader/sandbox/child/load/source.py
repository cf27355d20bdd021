"""Turning a submission into code, once, before any of it has run."""

import __future__

import ast
import marshal
import warnings
import zlib
from collections.abc import Collection, Iterator
from importlib.util import decode_source
from itertools import count
from types import CodeType
from typing import Any

from grader.sandbox.child.load.forbidden import forbidden_uses, unbound_names
from grader.sandbox.child.load.libraries import libraries_in
from grader.sandbox.child.load.loader import run_provided
from grader.sandbox.child.load.top_level import Files
from grader.sandbox.child.notebook.name_flow import name_flow
from grader.sandbox.protocol import Compile, Compiled, Finding, NameFlow
from grader.values import wire

_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef

_PLOTTING_PACKAGES = {"matplotlib", "pylab", "seaborn", "datascience"}
_PLOTS_OF_PANDAS = {"plot", "hist", "boxplot", "plotting"}


def compile_submission(request: Compile) -> Compiled:
    """The code, and what is wrong with the source."""
    provided_source = wire.revive(request.provided)
    syntax_errors, forbidden, class_names = list[Finding](), list[Finding](), list[str]()
    files: Files = {request.filename: (0, [])}
    edited, breakpoints, numbers = list[Finding](), list[Finding](), count()
    not_imported, flow = list[Finding](), list[NameFlow]()
    warnings.simplefilter("ignore")
    sources, provided_tree = wire.revive(request.sources), ast.parse(provided_source, "provided.py")
    originals = _public_definitions(provided_tree)
    every_statement = [*provided_tree.body]
    for name, source in sources.items():
        is_main = name == request.filename
        awaits = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT * (request.is_notebook and is_main)
        try:
            tree = ast.parse(decode_source(source), name)
            code = compile(tree, name, "exec", awaits, dont_inherit=True)
        except (SyntaxError, ValueError, LookupError, RecursionError, MemoryError) as error:
            if is_main:
                syntax_errors.append((name, *_explain(error, source)))
            continue
        every_statement += tree.body
        forbidden += [(name, *use) for use in forbidden_uses(tree, code, request.forbid)]
        if b"breakpoint" in source:  # to spare nearly every file the search
            breakpoints += [(name, *use) for use in forbidden_uses(tree, code, ["breakpoint"])]
        if is_main:
            not_imported += [(name, *use) for use in _not_imported(tree, code, originals)]
        if is_main and request.is_notebook:
            flow = name_flow(tree)
        class_names += _class_names(code)
        flags = awaits | code.co_flags & __future__.annotations.compiler_flag
        statements, copies = _statements(tree, name, flags, originals if is_main else {})
        files[name] = zlib.crc32(source), [(next(numbers), *each) for each in statements]
        edited += copies
    provided_code = compile(provided_source, "provided.py", "exec", dont_inherit=True)
    warnings.resetwarnings()
    try:
        provided_names, provided_error = list(run_provided(provided_code)), ""
    except Exception as error:
        provided_names, provided_error = [], repr(error)
    libraries = libraries_in(every_statement, request.graded, own_files=[*sources, "provided.py"])
    return Compiled(
        code=zlib.compress(marshal.dumps((provided_code, list(originals), files)), 1).hex(),
        syntax_errors=syntax_errors,
        forbidden_uses=forbidden,
        breakpoints=breakpoints,
        edited_copies=edited,
        not_imported=not_imported,
        class_names=class_names,
        provided_names=provided_names,
        provided_error=provided_error,
        libraries=libraries + _for_plots(libraries, every_statement),
        name_flow=flow,
    )


def _for_plots(libraries: list[str], statements: list[ast.stmt]) -> list[str]:
    """Those that a library will import in order to draw, as pandas does for `df.plot()`."""
    packages = {name.partition(".")[0] for name in libraries}
    needed = ["matplotlib.pyplot"] if packages & _PLOTTING_PACKAGES else []
    if "pandas" in packages:
        nodes = ast.walk(ast.Module(statements, []))
        if any(isinstance(node, ast.Attribute) and node.attr in _PLOTS_OF_PANDAS for node in nodes):
            return ["matplotlib.pyplot", "pandas.plotting._matplotlib"]
    return needed


def _statements(
    tree: ast.Module, filename: str, flags: int, originals: dict[str, ast.stmt]
) -> tuple[list[tuple[int, CodeType]], list[Finding]]:
    """One code object for each statement, so that a try-out line that raises stops only itself.

    Pasted copies of provided definitions are left out, and those that differ are listed.
    """
    statements, edited = list[tuple[int, CodeType]](), list[Finding]()
    for node in tree.body:
        if pasted := _pasted(node, originals):
            if _essence(node) != _essence(originals[pasted]):
                edited.append((filename, node.lineno, pasted))
        elif not (statements and _is_text(node)):
            code = compile(ast.Module([node], []), filename, "exec", flags, dont_inherit=True)
            statements.append((node.lineno, code))
    return statements, edited


def _public_definitions(tree: ast.Module) -> dict[str, ast.stmt]:
    return {name: node for node in tree.body for name in _defines(node) if name[0] != "_"}


def _not_imported(
    tree: ast.Module, code: CodeType, provided: Collection[str]
) -> list[tuple[int, str]]:
    """The uses of provided names that the file itself never binds."""
    used = _global_names(code)
    unbound = {name for name in provided if name in used}
    for node in tree.body:  # to spare nearly every file the search
        if isinstance(node, ast.ImportFrom):
            unbound -= {alias.asname or alias.name for alias in node.names}
    for inner in ast.walk(tree) if unbound else ():
        if isinstance(inner, ast.alias) and inner.name == "*":
            return []
    uses = unbound_names(code) if unbound else ()
    return sorted(use for use in uses if use[1] in unbound)


def _global_names(code: CodeType) -> set[str]:
    """And some others, such as attributes."""
    inner = [_global_names(each) for each in code.co_consts if isinstance(each, CodeType)]
    return set(code.co_names).union(*inner)


def _class_names(code: CodeType) -> Iterator[str]:
    """Of every `class` statement, at any depth."""
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            if "__module__" in inner.co_names:
                yield inner.co_name
            yield from _class_names(inner)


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
