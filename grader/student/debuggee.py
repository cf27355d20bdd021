"""The process that `grade debug` starts. It loads the student's file, and makes a call in pdb."""

import __future__

import ast
import io
import os
import pdb
import pickle
import random
import sys
import traceback
from contextlib import redirect_stdout, suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple
from unittest.mock import patch

Call = tuple[str, tuple[Any, ...], dict[str, Any]]  # a function's name, and its arguments

_MACHINERY = __name__, "bdb", "pdb"  # modules that the student should never find themselves in


class Job(NamedTuple):
    path: str
    source: bytes
    left_out: list[int]  # the lines of top-level statements that the sandbox couldn't get past
    earlier: list[Call]  # made first, where checks share a process
    call: Call


class _Debugger(pdb.Pdb):
    def set_quit(self) -> None:
        # pdb would raise an exception, which the student's own `except:` could swallow.
        sys.stdout.flush()
        os._exit(0)


def main(job_file: str, folder: str) -> int:
    job: Job = pickle.loads(Path(job_file).read_bytes())
    debugger = _Debugger(skip=_MACHINERY)
    os.chdir(folder)
    sys.path.insert(0, folder)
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
        name, args, kwargs = job.call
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


def _load(job: Job) -> dict[str, Any]:
    """As in a check, a top-level line that raises stops only itself, and provided names win."""
    random.seed(0)
    public = {name for name in _defined_in(Path("provided.py")) if not name.startswith("_")}
    everything = vars(import_module("provided"))
    provided = {name: value for name, value in everything.items() if name in public}
    module = ModuleType(Path(job.path).stem)
    sys.modules[module.__name__] = module
    names = vars(module)
    names.update(provided, __file__=os.path.abspath(Path(job.path).name))
    tree = ast.parse(job.source, job.path)
    if not tree.body and os.path.isdir(module.__name__):  # a package of the exercise's name
        folder = os.path.abspath(module.__name__)
        start = os.path.join(folder, "__init__.py")
        names.update(__path__=[folder], __package__=module.__name__, __file__=start)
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


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
