"""Turning a submission into code, once, before any of it has run."""

import ast
import marshal
import re
import warnings
import zlib
from collections.abc import Collection, Iterable, Iterator
from importlib.util import decode_source
from itertools import count
from types import CodeType
from typing import NamedTuple

from grader.pysource import this_python
from grader.sandbox.child.load.libraries import libraries_in
from grader.sandbox.child.load.names import breakpoints_in, unbound_names
from grader.sandbox.child.load.self_contained import is_self_contained
from grader.sandbox.child.load.top_level import Files
from grader.sandbox.child.notebook.name_flow import name_flow
from grader.sandbox.child.rules.reading import GradedCode
from grader.sandbox.protocol import Compile, Compiled, Finding
from grader.sandbox.provided import Provided, run_provided
from grader.sandbox.statements import compile_apart
from grader.values import wire

_PLOTTING_PACKAGES = {"matplotlib", "pylab", "seaborn", "datascience"}
_PLOTS_OF_PANDAS = {"plot", "hist", "boxplot", "plotting"}
_BREAKS = re.compile(b"breakpoint|set_trace")


class _File(NamedTuple):
    """One of the student's files that Python can read."""

    name: str
    checksum: int
    tree: ast.Module
    code: CodeType
    flags: int  # with which it was compiled


def compile_submission(request: Compile) -> Compiled:
    """Compile the submission and provided.py, and report what is wrong with the source."""
    sources, provided_source = wire.revive(request.sources), wire.revive(request.provided)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        files, syntax_errors = _read_files(request, sources)
        provided_tree = ast.parse(provided_source, "provided.py")
        forbidden = _forbidden_uses(request, files, provided_tree) if request.forbid else []
        provided_code = compile(provided_source, "provided.py", "exec", dont_inherit=True)
    main = files.get(request.filename)
    # Looking at the source first spares nearly every file the search.
    with_breakpoint = [file for file in files.values() if _BREAKS.search(sources[file.name])]
    breakpoints = [
        (f.name, *use) for f in with_breakpoint for use in breakpoints_in(f.tree, f.code)
    ]
    try:
        values, provided_error = run_provided(provided_code), ""
    except Exception as error:
        values, provided_error = {}, repr(error)
    provided, provided_names = Provided(provided_tree, values), list(values)
    to_run, edited = _statements_to_run(files.values(), request.filename, provided)
    given = provided.names_for(main.tree if main else None)
    code = marshal.dumps((provided_code, given, provided.fixed, to_run))
    statements = [
        *provided_tree.body,
        *(each for file in files.values() for each in file.tree.body),
    ]
    is_proved = request.is_alone and is_self_contained(statements)
    own_files = [*sources, "provided.py"]
    libraries = [] if is_proved else libraries_in(statements, request.graded, own_files)
    return Compiled(
        code=zlib.compress(code, 1).hex(),
        syntax_errors=syntax_errors,
        all_parse=len(files) == len(sources),
        forbidden_uses=forbidden,
        breakpoints=breakpoints,
        edited_copies=edited,
        not_imported=_not_imported(main, {*given} & {*provided_names}) if main else [],
        class_names=[name for file in files.values() for name in _class_names(file.code)],
        provided_names=provided_names,
        provided_error=provided_error,
        libraries=libraries + _for_plots(libraries, statements),
        name_flow=name_flow(main.tree) if main and request.is_notebook else [],
        is_self_contained=is_proved,
    )


def _read_files(
    request: Compile, sources: dict[str, bytes]
) -> tuple[dict[str, _File], list[Finding]]:
    """Return the files that compile, and the main file's syntax error if it has one.

    A helper's error is left for Python to raise, if the helper is ever imported.
    """
    files, errors = dict[str, _File](), list[Finding]()
    for name, source in sources.items():
        is_main = name == request.filename
        flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT if request.is_notebook and is_main else 0
        try:
            tree = ast.parse(decode_source(source), name)
            if flags and b"__main__" in source:
                _run_as_main(tree)
            code = compile(tree, name, "exec", flags, dont_inherit=True)
        except (SyntaxError, ValueError, LookupError, RecursionError, MemoryError) as error:
            if is_main:
                errors.append((name, *_explain(error)))
        else:
            files[name] = _File(name, zlib.crc32(source), tree, code, flags)
    return files, errors


def _run_as_main(tree: ast.Module) -> None:
    """Make a notebook's tests of `__name__ == "__main__"` come out as in a kernel.

    The name itself stays: to a check, classes and loggers belong to the exercise's module.
    """
    for node in ast.walk(tree):
        if isinstance(node, ast.Compare):
            sides = [node.left, *node.comparators]
            if any(getattr(each, "value", "") == "__main__" for each in ast.walk(node)):
                node.left, *node.comparators = map(_as_main, sides)


def _as_main(node: ast.expr) -> ast.expr:
    is_name = isinstance(node, ast.Name) and node.id == "__name__"
    return ast.copy_location(ast.Constant("__main__"), node) if is_name else node


def _forbidden_uses(
    request: Compile, files: dict[str, _File], provided: ast.Module
) -> list[Finding]:
    trees = {name: file.tree for name, file in files.items() if name not in request.given_files}
    code = GradedCode(trees, request.filename, provided, request.is_notebook, request.entry_points)
    return code.forbidden_uses(request.forbid)


def _statements_to_run(
    files: Iterable[_File], main: str, provided: Provided
) -> tuple[Files, list[Finding]]:
    """Return each file's numbered statements, and the edited copies of provided definitions."""
    to_run: Files = {main: (0, [])}
    edited, numbers = list[Finding](), count()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for file in files:
            statements = file.tree.body
            if file.name == main:
                statements, copies = provided.without_copies(file.tree)
                edited = [(main, *copy) for copy in copies]
            compiled = compile_apart(statements, file.code, file.flags)
            to_run[file.name] = file.checksum, [(next(numbers), *each) for each in compiled]
    return to_run, edited


def _for_plots(libraries: list[str], statements: list[ast.stmt]) -> list[str]:
    """Return the modules that these libraries import in order to draw, as for `df.plot()`."""
    packages = {name.partition(".")[0] for name in libraries}
    needed = ["matplotlib.pyplot"] if packages & _PLOTTING_PACKAGES else []
    if "pandas" in packages:
        nodes = ast.walk(ast.Module(statements, []))
        if any(isinstance(node, ast.Attribute) and node.attr in _PLOTS_OF_PANDAS for node in nodes):
            return ["matplotlib.pyplot", "pandas.plotting._matplotlib"]
    return needed


def _not_imported(file: _File, provided: Collection[str]) -> list[Finding]:
    """Return the uses of provided names that the file itself never binds."""
    tree, code = file.tree, file.code
    used = _global_names(code)
    unbound = {name for name in provided if name in used}
    for node in tree.body:  # to spare nearly every file the search
        if isinstance(node, ast.ImportFrom):
            unbound -= {alias.asname or alias.name for alias in node.names}
    for inner in ast.walk(tree) if unbound else ():
        if isinstance(inner, ast.alias) and inner.name == "*":
            return []
        if isinstance(inner, ast.Global):
            unbound -= {*inner.names}
    uses = unbound_names(code) if unbound else ()
    return sorted((file.name, *use) for use in uses if use[1] in unbound)


def _global_names(code: CodeType) -> set[str]:
    """Return every global name that the code uses, along with some others, such as attributes."""
    inner = [_global_names(each) for each in code.co_consts if isinstance(each, CodeType)]
    return set(code.co_names).union(*inner)


def _class_names(code: CodeType) -> Iterator[str]:
    """Yield the name of every `class` statement, at any depth."""
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            if "__module__" in inner.co_names:
                yield inner.co_name
            yield from _class_names(inner)


def _explain(error: Exception) -> tuple[int, str]:
    """Return the line and the words for an error that kept a file from compiling."""
    if isinstance(error, SyntaxError):
        return error.lineno or 1, f"{type(error).__name__}: {error.msg} ({this_python()})"
    return 1, "it is nested too deeply for Python to read."
