"""Running the file's top level again with a test's patches in place, by `runpy` or an import."""

import builtins
import os
import runpy
import sys
from collections.abc import Iterator, Mapping
from io import StringIO
from typing import Any

from grader.checks.authors.placeholder import Placeholder
from grader.checks.suites.command_line import CommandLines
from grader.sandbox.operations import Operation
from grader.sandbox.operations.modules import RunFile, RunImport
from grader.sandbox.session import Session

_RUN_PATH, _RUN_MODULE = runpy.run_path, runpy.run_module


class Reruns:
    """Changes `runpy` so that it reaches the student's files through the session."""

    def __init__(
        self, session: Session, commands: CommandLines, placeholder: Placeholder | None
    ) -> None:
        self._session, self._commands, self._placeholder = session, commands, placeholder
        sys.argv = [session.student_code.filename]  # the checker's own would mean nothing there
        self._unpatched = builtins.input, sys.argv
        self.is_testing = False
        self._imports = 0
        vars(runpy).update(run_path=self._run_path, run_module=self._run_module)

    def on_import(self, is_reload: bool) -> None:
        """Run the main module's top level, unless this import can have it as it was loaded."""
        self._imports += not is_reload
        if is_reload or self._imports > 1 or self._is_set_up_for_a_run():
            self._perform(RunImport(is_reload, self._argv()))

    def _is_set_up_for_a_run(self) -> bool:
        """Whether a test imports the file in order to run it, as with its input patched."""
        real_input, real_argv = self._unpatched
        is_patched = builtins.input is not real_input or sys.argv is not real_argv
        is_script = self._session.student_code.is_script
        return self.is_testing and (is_script or is_patched or type(sys.stdin) is StringIO)

    def _run_path(
        self, path_name: Any, init_globals: Any = None, run_name: str | None = None
    ) -> Any:
        path = os.fsdecode(path_name)
        if filename := self._commands.file_at(path):
            argv = (filename, *self._argv()[1:])
            return self._runpy(filename, False, run_name or "<run_path>", init_globals, argv)
        return _RUN_PATH(path_name, init_globals, run_name)

    def _run_module(
        self,
        mod_name: str,
        init_globals: Any = None,
        run_name: str | None = None,
        alter_sys: bool = False,
    ) -> Any:
        if filename := self._commands.file_of_module(mod_name):
            return self._runpy(filename, True, run_name or mod_name, init_globals, self._argv())
        return _RUN_MODULE(mod_name, init_globals, run_name, alter_sys)

    def _runpy(
        self, filename: str, is_module: bool, name: str, given: Any, argv: tuple[str, ...]
    ) -> Any:
        result = self._perform(RunFile(filename, is_module, name, dict(given or {}), argv))
        return result if self._placeholder else _Globals(self._session, *result)

    def _argv(self) -> tuple[str, ...]:
        return tuple(self._commands.argument(str(word)) for word in sys.argv)

    def _perform(self, operation: Operation[Any]) -> Any:
        stdin = type(sys.stdin)
        is_untouched = sys.stdin is sys.__stdin__ or stdin.__module__.startswith("_pytest")
        if not (is_untouched or stdin is StringIO):
            self._session.refuse("A test can replace `sys.stdin` only with an `io.StringIO`.")
        if self._placeholder:
            return self._placeholder.use()
        return self._session.perform(operation)


class _Globals(Mapping[str, Any]):
    """What `runpy` returns. A value crosses only if the test asks for it."""

    def __init__(self, session: Session, module: Any, names: list[str]) -> None:
        self._session, self._module, self._names = session, module, names

    def __getitem__(self, name: str) -> Any:
        if name not in self._names:
            raise KeyError(name)
        return self._session.request("__getattr__", self._module, name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)
