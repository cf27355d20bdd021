"""Running the compiled statements of the student's files, apart from the skipped ones."""

import os
import zlib
from bisect import bisect
from collections.abc import Collection
from contextlib import nullcontext
from functools import partial
from types import ModuleType
from typing import Any

from grader.sandbox.chance import seed_cell
from grader.sandbox.child.load.survey import Survey
from grader.sandbox.child.notebook import jupyter
from grader.sandbox.child.notebook.plots import SCREEN
from grader.sandbox.protocol import Load, Reached
from grader.sandbox.statements import HelperFinder, Statement, run_helper

Files = dict[str, tuple[int, list[Statement]]]  # by name, each with its source's checksum
Failures = list[tuple[int, BaseException]]  # the lines that raised

_UNWATCHED = nullcontext()


class TopLevel:
    """The runner of the student's compiled statements, in the main file and in helper modules."""

    def __init__(self, request: Load, files: Files) -> None:
        self._request, self._files = request, files
        self._folder = os.path.join(os.getcwd(), "")
        self.left_out: Collection[int] = request.left_out
        self.survey: Survey | None = None
        self._is_strict = False
        self.helpers = HelperFinder(request.helpers, self._run_helper)
        self.helpers.install()

    def run_main(self, namespace: dict[str, Any]) -> Failures:
        """Run the main file but for the skipped statements, and return the lines that raised."""
        filename, failures = f"{self._request.module}.py", []
        run = jupyter.run if self._request.is_notebook else exec
        starts, cell = self._request.cell_starts, 0
        SCREEN.notebook = filename if self._request.is_notebook else None
        self._seed_cell(namespace)  # a plain file is one cell
        for statement in self._files[filename][1]:
            number, line, code = statement
            try:
                if cell != (cell := bisect(starts, line)):
                    SCREEN.show()
                    self._seed_cell(namespace)
                SCREEN.line = line
                if number not in self.left_out:
                    with self._watching(filename, namespace, statement):
                        run(code, namespace)
            except MemoryError:
                raise
            except BaseException as error:
                failures.append((line, error))
        if cell:
            SCREEN.show()
        SCREEN.line = 0
        return failures

    def _seed_cell(self, namespace: dict[str, Any]) -> None:
        if self._request.cell_seed:
            seed_cell(namespace, *self._request.cell_seed)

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

    def _run_helper(self, filename: str, source: bytes, module: ModuleType) -> bool:
        """Run a helper module from its compiled statements, and return whether it has any.

        It has none if the student's code has written it since, or if it has a syntax error.
        """
        checksum, statements = self._files.get(filename, (None, []))
        if checksum != zlib.crc32(source):
            return False
        if self._is_strict:
            self._run_strictly(filename, vars(module))
        else:
            watching = partial(self._watching, filename, vars(module))
            run_helper(statements, vars(module), self.left_out, watching)
        return True

    def _watching(self, filename: str, namespace: dict[str, Any], statement: Statement) -> Any:
        if not self.survey:
            return _UNWATCHED
        number, line, code = statement
        return self.survey.of_statement(Reached(number, filename, line), code, namespace)
