"""Running the student's files a statement at a time, so that a try-out line costs only itself."""

import os
import sys
import zlib
from bisect import bisect
from collections.abc import Collection
from contextlib import nullcontext
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType, ModuleType
from typing import Any

from grader.sandbox.child.load.survey import Survey
from grader.sandbox.child.notebook import jupyter
from grader.sandbox.child.notebook.plots import SCREEN
from grader.sandbox.protocol import Load, Reached

Statement = tuple[int, int, CodeType]  # its number among those of every file, and its line
Files = dict[str, tuple[int, list[Statement]]]  # by name, each with its source's checksum
Failures = list[tuple[int, BaseException]]  # the lines that raised

_UNWATCHED = nullcontext()


class TopLevel:
    """The runner of the student's compiled statements, and the finder of their helper modules."""

    def __init__(self, request: Load, files: Files) -> None:
        self._request, self._files = request, files
        self._folder = os.path.join(os.getcwd(), "")
        self.left_out: Collection[int] = request.left_out
        self.survey: Survey | None = None
        self._is_strict = False
        if request.helpers:
            sys.meta_path.insert(sys.meta_path.index(PathFinder), self)

    def run_main(self, namespace: dict[str, Any]) -> Failures:
        """Run the main file but for the skipped statements, and return the lines that raised."""
        filename, failures = f"{self._request.module}.py", []
        run = jupyter.run if self._request.is_notebook else exec
        starts, cell = self._request.cell_starts, 0
        SCREEN.notebook = filename if self._request.is_notebook else None
        for number, line, code in self._files[filename][1]:
            try:
                if cell != (cell := bisect(starts, line)):
                    SCREEN.show()
                SCREEN.line = line
                if number not in self.left_out:
                    with self._watching(Reached(number, filename, line), code, namespace):
                        run(code, namespace)
            except MemoryError:
                raise
            except BaseException as error:
                failures.append((line, error))
        if cell:
            SCREEN.show()
        SCREEN.line = 0
        return failures

    def run_whole(self, filename: str, namespace: dict[str, Any]) -> None:
        """Run a file as Python would: every statement, helpers' too, up to the first exception."""
        was_strict, self._is_strict = self._is_strict, True
        try:
            self._run_strictly(filename, namespace)
        finally:
            self._is_strict = was_strict

    def _run_strictly(self, filename: str, namespace: dict[str, Any]) -> None:
        if filename not in self._files:  # Python will say what is wrong with it
            with open(self._folder + filename, "rb") as file:
                exec(compile(file.read(), filename, "exec", dont_inherit=True), namespace)
            return
        is_notebook = self._request.is_notebook and filename == f"{self._request.module}.py"
        run = jupyter.run if is_notebook else exec
        for _, _, code in self._files[filename][1]:
            run(code, namespace)

    def _run_helper(self, filename: str, namespace: dict[str, Any]) -> None:
        """Run a helper module but for the skipped statements.

        An error fails the import, as in Python, unless it follows a skipped statement or missing
        input.
        """
        has_missed_something = False
        for number, line, code in self._files[filename][1]:
            if number in self.left_out:
                has_missed_something = True
                continue
            try:
                with self._watching(Reached(number, filename, line), code, namespace):
                    exec(code, namespace)
            except (Exception, SystemExit) as error:
                has_missed_something |= isinstance(error, EOFError)
                if isinstance(error, MemoryError) or not has_missed_something:
                    raise

    def _watching(self, statement: Reached, code: CodeType, namespace: dict[str, Any]) -> Any:
        return self.survey.of_statement(statement, code, namespace) if self.survey else _UNWATCHED

    def find_spec(self, name: str, path: Any = None, target: object = None) -> ModuleSpec | None:
        """Find a helper as Python does, and have it run from its compiled statements."""
        if name.partition(".")[0] not in self._request.helpers:
            return None
        spec = PathFinder.find_spec(name, path)
        if not (spec and spec.origin and isinstance(spec.loader, SourceFileLoader)):
            return None
        filename = spec.origin.removeprefix(self._folder).replace(os.sep, "/")
        loader, origin, execute = spec.loader, spec.origin, spec.loader.exec_module

        def execute_by_statement(module: ModuleType) -> None:
            checksum, _ = self._files.get(filename, (None, None))
            if checksum == zlib.crc32(loader.get_data(origin)):
                run = self._run_strictly if self._is_strict else self._run_helper
                run(filename, vars(module))
            else:  # the student's code has written it, or Python will say what is wrong with it
                execute(module)

        vars(loader)["exec_module"] = execute_by_statement
        return spec
