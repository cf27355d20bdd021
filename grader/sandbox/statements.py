"""Running a student's files a statement at a time, so that a try-out line costs only itself.

Children and `grade debug` both load files through this, so that they run the same code.
"""

import __future__

import ast
import os
import sys
from collections.abc import Callable, Collection, Iterable
from contextlib import AbstractContextManager, nullcontext
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from types import CodeType, ModuleType
from typing import Any

from grader.pysource import this_python

Statement = tuple[int, int, CodeType]  # the number by which it can be skipped, its line, its code


def compile_apart(
    statements: list[ast.stmt], whole: CodeType, flags: int = 0
) -> list[tuple[int, CodeType]]:
    """Return each statement's line, and a code object of its own.

    `whole` is the file compiled as one, which gives the file's name and its future imports.
    """
    flags |= whole.co_flags & __future__.annotations.compiler_flag
    compiled: list[tuple[int, CodeType]] = []
    for statement in statements:
        if not (compiled and is_text(statement)):  # alone, it would become the file's docstring
            module = ast.Module([statement], [])
            code = compile(module, whole.co_filename, "exec", flags, dont_inherit=True)
            compiled.append((statement.lineno, code))
    return compiled


def is_text(node: ast.AST) -> bool:
    """Whether a statement is a bare constant, as a docstring is."""
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def run_helper(
    statements: Iterable[Statement],
    namespace: dict[str, Any],
    left_out: Collection[int],
    watching: Callable[[Statement], AbstractContextManager[object]] = nullcontext,
) -> None:
    """Run a helper module but for the skipped statements, each inside `watching`.

    An error fails the import, as in Python, unless it follows a skipped statement or missing input.
    """
    has_missed_something = False
    for statement in statements:
        number, _, code = statement
        if number in left_out:
            has_missed_something = True
            continue
        try:
            with watching(statement):
                exec(code, namespace)
        except (Exception, SystemExit) as error:
            has_missed_something |= isinstance(error, EOFError)
            if isinstance(error, MemoryError) or not has_missed_something:
                raise


class HelperFinder:
    """The finder of the student's helper modules, which lie in the working folder.

    `run` is given a helper's relative file name, its source and its module. If that returns False,
    Python runs the file in the usual way.
    """

    def __init__(
        self, helpers: Collection[str], run: Callable[[str, bytes, ModuleType], bool]
    ) -> None:
        self._helpers, self._run = helpers, run
        self._folder = os.path.join(os.getcwd(), "")

    def install(self) -> None:
        if self._helpers:
            sys.meta_path.insert(sys.meta_path.index(PathFinder), self)

    def find_spec(self, name: str, path: Any = None, target: object = None) -> ModuleSpec | None:
        """Find a helper as Python does, and have `run` execute it."""
        if name.partition(".")[0] not in self._helpers:
            return None
        spec = PathFinder.find_spec(name, path)
        if not (spec and spec.origin and isinstance(spec.loader, SourceFileLoader)):
            return None
        filename = spec.origin.removeprefix(self._folder).replace(os.sep, "/")
        loader, origin, execute = spec.loader, spec.origin, spec.loader.exec_module

        def execute_by_statement(module: ModuleType) -> None:
            if self._run(filename, loader.get_data(origin), module):
                return
            try:
                execute(module)
            except SyntaxError as error:
                if error.filename == origin:
                    error.msg = f"{error.msg} ({this_python()})"
                raise

        vars(loader)["exec_module"] = execute_by_statement
        return spec

    def run_as_package(self, name: str, module: ModuleType) -> None:
        """Make the main module into the student's package of the same name, and run that."""
        vars(module).update(__path__=[os.path.abspath(name)], __package__=name)
        if os.path.isfile(start := os.path.abspath(f"{name}/__init__.py")):
            module.__file__ = start
        spec = self.find_spec(name) if os.path.isfile(start) else _namespace_spec(name)
        if spec:
            module.__spec__, module.__loader__ = spec, spec.loader  # for `importlib.resources`
        if spec and spec.loader and spec.origin == start:
            spec.loader.exec_module(module)


def _namespace_spec(name: str) -> ModuleSpec | None:
    """Describe a package that has no `__init__.py`. Python itself would find the main file."""
    start = os.path.abspath(f"{name}/__init__.py")
    return spec_from_file_location(name, start, submodule_search_locations=[os.path.dirname(start)])
