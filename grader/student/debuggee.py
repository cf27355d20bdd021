"""The process that `grade debug` starts. It makes one call, or one run of the file, in pdb."""

import __future__

import ast
import builtins
import io
import os
import pdb
import pickle
import random
import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple
from unittest.mock import patch

Call = tuple[str, tuple[Any, ...], dict[str, Any]]  # a function's name, and its arguments
ProgramRun = tuple[tuple[str, ...], str, dict[str, str]]  # its arguments, its input and its files

# Modules that the student should never find themselves in. Their own program is `__main__`.
_MACHINERY = __name__, "bdb", "pdb", "codecs"


class DebugJob(NamedTuple):
    path: str
    source: bytes
    left_out: list[int]  # the lines of top-level statements that the sandbox couldn't get past
    earlier: list[Call]  # made first, where checks share a process
    call: Call | None
    run: ProgramRun | None = None
    package: str | None = None  # of a file that is run as by `python -m`


class _Debugger(pdb.Pdb):
    def set_quit(self) -> None:
        # pdb would raise an exception, which the student's own `except:` could swallow.
        sys.stdout.flush()
        os._exit(0)


def main(job_file: str, folder: str) -> int:
    job: DebugJob = pickle.loads(Path(job_file).read_bytes())
    os.chdir(folder)
    sys.path.insert(0, folder)
    if job.run:
        return _debug_run(job, *job.run)
    assert job.call
    return _debug_call(job, job.call)


def _debug_run(job: DebugJob, args: tuple[str, ...], typed: str, files: dict[str, str]) -> int:
    """The program reads the case's input, so that the keyboard is left to pdb."""
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text.encode(errors="replace"))
    debugger = _Debugger(stdin=sys.stdin, stdout=sys.stdout, skip=_MACHINERY)
    sys.breakpointhook = lambda *_, **__: debugger.set_trace(sys._getframe(1))
    sys.argv = [Path(job.path).name, *args]
    sys.stdin = io.TextIOWrapper(io.BytesIO(typed.encode(errors="replace")), "utf-8", newline="\n")
    vars(builtins)["input"] = _input_with_echo
    names, provided = _new_module(job, "__main__")
    names["__package__"] = job.package
    tree = ast.parse(job.source, job.path)
    # As in a check, a pasted copy of a provided function or class is left out.
    tree.body = [node for node in tree.body if getattr(node, "name", None) not in provided]
    try:
        debugger.run(compile(tree, job.path, "exec"), names)
    except SystemExit as end:
        print(f"The program ended with sys.exit({end.code!r}).")
    except Exception as error:
        _look_back(debugger, error)
    else:
        print("The program has ended.")
    return 0


def _input_with_echo(prompt: object = "", real: Callable[[object], str] = input) -> str:
    line = real(prompt)
    print(line)
    return line


def _debug_call(job: DebugJob, call: Call) -> int:
    debugger = _Debugger(skip=_MACHINERY)
    # Until the call, nothing may take the keyboard or fill the screen.
    with (
        patch("sys.stdin", io.StringIO()),
        patch("sys.breakpointhook"),
        redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8")),
    ):
        names = _load(job)
        for name, args, kwargs in job.earlier:
            with suppress(Exception, SystemExit):
                _function(names, name)(*args, **kwargs)
        name, args, kwargs = call
        try:
            function = _function(names, name)
        except (Exception, SystemExit) as error:
            print(f"Importing {name} raised {error!r}. Mend that first.", file=sys.stderr)
            return 2
    if not callable(function):
        print(f"Your file doesn't define a function `{name}`, so there is nothing to step through.")
        return 2
    sys.breakpointhook = lambda *_, **__: debugger.set_trace(sys._getframe(1))
    try:
        result = debugger.runcall(function, *args, **kwargs)
    except (Exception, SystemExit) as error:
        _look_back(debugger, error)
    else:
        print(f"{name} returned {result!r}")
    return 0


def _function(names: dict[str, Any], name: str) -> Any:
    """Such as `total` or `shop.cart.total`. None if there is none."""
    module, _, last = name.rpartition(".")
    return getattr(import_module(module), last, None) if module else names.get(name)


def _new_module(job: DebugJob, module_name: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """Its names, and those of them that are provided."""
    random.seed(0)
    public = {name for name in _defined_in(Path("provided.py")) if not name.startswith("_")}
    everything = vars(import_module("provided"))
    provided = {name: value for name, value in everything.items() if name in public}
    module = ModuleType(module_name)
    sys.modules[module.__name__] = module
    names = vars(module)
    names.update(provided, __file__=os.path.abspath(Path(job.path).name))
    return names, provided


def _load(job: DebugJob) -> dict[str, Any]:
    """As in a check, a top-level line that raises stops only itself, and provided names win."""
    name = Path(job.path).stem
    names, provided = _new_module(job, name)
    tree = ast.parse(job.source, job.path)
    if not tree.body and os.path.isdir(name):  # a package of the exercise's name
        folder = os.path.abspath(name)
        start = os.path.join(folder, "__init__.py")
        names.update(__path__=[folder], __package__=name, __file__=start)
        with suppress(Exception, SystemExit):
            exec(compile(Path(start).read_bytes(), start, "exec"), names)
    flags = compile(tree, job.path, "exec").co_flags & __future__.annotations.compiler_flag
    for statement in tree.body:
        if statement.lineno not in job.left_out:
            with suppress(Exception, SystemExit):
                exec(compile(ast.Module([statement], []), job.path, "exec", flags), names)
    names.update(provided)
    return names


def _defined_in(path: Path) -> set[str]:
    """The names that a file defines at its top level, and doesn't just import."""
    names = set()
    for statement in ast.parse(path.read_bytes()).body:
        match statement:
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                names.add(name)
            case ast.AnnAssign(ast.Name(name)):
                names.add(name)
            case ast.Assign(targets):
                names.update(target.id for target in targets if isinstance(target, ast.Name))
    return names


def _look_back(debugger: pdb.Pdb, error: BaseException) -> None:
    """Show the exception, and open pdb where it was raised."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__name__") in _MACHINERY:
        frames = frames.tb_next
    traceback.print_exception(type(error), error, frames)
    if frames:
        print("The call has ended. You can still look at its variables; q quits.")
        debugger.reset()
        debugger.interaction(None, frames)
