"""What get_ipython() gives a notebook. IPython's own shell would cost each check a second."""

import builtins
import io
import os
import sys
from collections.abc import Callable
from contextlib import ExitStack, redirect_stderr, redirect_stdout, suppress
from types import ModuleType, SimpleNamespace
from typing import Any

from grader.sandbox.child.notebook import questions
from grader.sandbox.child.notebook.magics import Magics


class Captured(SimpleNamespace):
    """What `%%capture name` binds."""

    def show(self) -> None:
        sys.stdout.write(self.stdout)
        sys.stderr.write(self.stderr)

    def __str__(self) -> str:
        return str(self.stdout)

    __call__ = show


class Shell:
    """A stand-in for IPython's InteractiveShell, with the methods that notebooks call."""

    def __init__(self, module: ModuleType, undo: ExitStack) -> None:
        self.user_ns = self.user_global_ns = vars(module)
        self.config: dict[str, Any] = {}
        self._inputs, self._outputs = [""], dict[int, object]()
        self._recent: dict[str, object] = dict.fromkeys(["_", "__", "___"], "")
        self._captures: list[ExitStack] = []
        # As built-ins, these give way to a `_` or an `In` that the notebook defines.
        self._supplied = vars(builtins)
        self._supplied.update(self._recent, In=self._inputs, Out=self._outputs)
        self._supplied.update(_ih=self._inputs, _oh=self._outputs, _dh=[os.getcwd()])
        magics = Magics(module, undo)
        self._line_magics, self._cell_magics = magics.for_lines(), magics.for_cells()

    @property
    def execution_count(self) -> int:
        return len(self._inputs) - 1

    def reach_test_cell(self, name: str) -> None:
        """Keep the variables as they are, for the checks of nbgrader's test cell of this id."""
        questions.remember_for_cell(name, self.user_ns)

    def run_test_cell(self, code: str) -> None:
        """Run a test cell for the sake of the cells after it. Its own checks judge it."""
        with suppress(Exception, SystemExit), redirect_stdout(io.StringIO()):
            exec(compile(code, "<test cell>", "exec"), self.user_ns)

    def run_line_magic(self, magic_name: str, line: str) -> Any:
        """Run a line magic that we have, and ignore any other.

        Where that matters, a note was made as the notebook was read.
        """
        magic = self._line_magics.get(magic_name)
        return magic(line) if magic else None

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        if magic_name == "capture":
            self.begin_capture(line)
            try:
                return self.run_cell(cell)
            finally:
                self.end_capture()
        magic = self._cell_magics.get(magic_name)
        return magic(line, cell) if magic else None

    def magic(self, command: str) -> Any:
        name, _, line = command.removeprefix("%").partition(" ")
        return self.run_line_magic(name, line)

    def register_magic_function(
        self, func: Callable[..., Any], magic_kind: str = "line", magic_name: str | None = None
    ) -> None:
        if "line" in magic_kind:
            self._line_magics[magic_name or func.__name__] = func
        if "cell" in magic_kind:
            self._cell_magics[magic_name or func.__name__] = func

    def run_cell(self, raw_cell: str, **options: object) -> None:
        exec(raw_cell, self.user_ns)

    ex = run_cell

    def ev(self, expr: str) -> Any:
        return eval(expr, self.user_ns)

    def push(self, variables: dict[str, Any]) -> None:
        self.user_ns.update(variables)

    def getoutput(self, cmd: str) -> Any:
        return self.run_line_magic("system", cmd)

    def system(self, cmd: str) -> None:
        """Ignore the command, since a child can't start a shell."""

    def begin_capture(self, line: str) -> None:
        """Start what `%%capture` does. `end_capture` binds the name that is on its line."""
        capture, out, err = ExitStack(), io.StringIO(), io.StringIO()
        self._captures.append(capture)
        if "--no-stdout" not in line:
            capture.enter_context(redirect_stdout(out))
        if "--no-stderr" not in line:
            capture.enter_context(redirect_stderr(err))

        def bind(name: str) -> None:
            self.user_ns[name] = Captured(stdout=out.getvalue(), stderr=err.getvalue(), outputs=[])

        for name in filter(str.isidentifier, line.split()):
            capture.callback(bind, name)

    def end_capture(self) -> None:
        self._captures.pop().close()

    def keep_input(self, text: str) -> None:
        """Record a cell's text, for `In` and `_i`."""
        earlier = [*reversed(self._inputs[-3:]), "", ""]
        self._inputs.append(text)
        self._supplied.update(zip(["_i", "_ii", "_iii"], earlier, strict=False))
        self._supplied[f"_i{self.execution_count}"] = text

    def _keep_output(self, value: object) -> None:
        if value is not None:
            self._outputs[self.execution_count] = value
            self._recent = {"_": value, "__": self._recent["_"], "___": self._recent["__"]}
            self._supplied.update(self._recent)
            self._supplied[f"_{self.execution_count}"] = value

    # Assigned to and not called, since a bracket can't be closed after a line's comment.
    output = property(fset=_keep_output)
