"""The process that `grade debug` starts. It makes one call, or one run of the file, in pdb.

It decides no grade, and is given no answer.
"""

import builtins
import io
import os
import pdb
import pickle
import sys
import traceback
from contextlib import redirect_stdout, suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple
from unittest.mock import patch

from grader.pysource import parse
from grader.sandbox.chance import replace_entropy, restart_entropy, seed_chance
from grader.sandbox.provided import Provided, run_provided
from grader.sandbox.statements import HelperFinder, compile_apart, run_helper
from grader.values.building import build

Call = tuple[str, tuple[Any, ...], dict[str, Any]]  # a function's name, and its arguments
ProgramRun = tuple[tuple[str, ...], str, dict[str, str]]  # its arguments, its input and its files

# Modules that the student should never find themselves in. Their own program is `__main__`.
_MACHINERY = __name__, HelperFinder.__module__, seed_chance.__module__, "bdb", "pdb", "codecs"
_INPUT = input


class DebugJob(NamedTuple):
    """What to debug: the student's file, and either a `call` or a `run`."""

    path: str  # in the student's copy, for pdb to show
    filename: str  # from the working folder
    source: bytes
    helpers: list[str]  # the names of the student's other modules and packages
    left_out: list[tuple[str, int]]  # the file and the line of each skipped statement
    earlier: list[Call]  # made first, where checks share a process
    call: Call | None
    run: ProgramRun | None = None
    package: str | None = None  # of a file that is run as by `python -m`
    is_main_file: bool = True  # a pasted copy of a provided name is ignored only there


class _Debugger(pdb.Pdb):
    """A pdb that alone has the keyboard. The student's code reads what it read in the check."""

    def interaction(self, frame: Any, traceback: Any) -> None:
        with patch("sys.stdin", sys.__stdin__), patch("builtins.input", _INPUT):
            super().interaction(frame, traceback)

    def stop_at_breakpoints(self) -> None:
        def stop(*_: Any, **__: Any) -> None:
            self.set_trace(sys._getframe(1))

        sys.breakpointhook = vars(pdb)["set_trace"] = stop

    def set_quit(self) -> None:
        # pdb would raise an exception, which the student's own `except:` could swallow.
        sys.stdout.flush()
        os._exit(0)


def main(job_file: str, folder: str) -> int:
    """Do the pickled job in `folder`, and return the exit code."""
    job: DebugJob = pickle.loads(Path(job_file).read_bytes())
    with suppress(ImportError):
        import_module("numpy.random")  # so that it can be seeded, as in a check
    replace_entropy()
    restart_entropy()
    debugger = _Debugger(skip=_MACHINERY)  # now, while it can find the student's own ~/.pdbrc
    os.environ.update(dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), folder))
    os.chdir(folder)
    sys.path.insert(0, folder)
    if job.run:
        return _debug_run(debugger, job, job.run)
    assert job.call
    return _debug_call(debugger, job, job.call)


def _debug_run(debugger: _Debugger, job: DebugJob, run: ProgramRun) -> int:
    """Run the file as a program. It reads the case's input, so the keyboard is left to pdb."""
    args, typed, files = run
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text.encode(errors="replace"))
    debugger.stop_at_breakpoints()
    sys.argv = [job.filename, *args]
    sys.stdin = io.TextIOWrapper(io.BytesIO(typed.encode(errors="replace")), "utf-8", newline="\n")
    vars(builtins)["input"] = _input_with_echo
    names, provided = _new_module(job, "__main__")
    names["__package__"] = job.package
    tree = parse(job.source, job.path)
    if job.is_main_file:
        tree.body, _ = provided.without_copies(tree)
    try:
        if job.package:
            import_module(job.package)
        debugger.run(compile(tree, job.path, "exec"), names)
    except SystemExit as end:
        print(f"The program ended with sys.exit({end.code!r}).")
    except Exception as error:
        _look_back(debugger, error)
    else:
        print("The program has ended.")
    return 0


def _input_with_echo(prompt: object = "") -> str:
    line = _INPUT(prompt)
    print(line)
    return line


def _debug_call(debugger: _Debugger, job: DebugJob, call: Call) -> int:
    """Load the file and repeat the earlier calls quietly, and then make this call in pdb."""
    sys.stdin = io.TextIOWrapper(io.BytesIO(), "utf-8")
    # Until the call, nothing may take the keyboard or fill the screen.
    with (
        patch("pdb.set_trace"),
        patch("sys.breakpointhook"),
        patch("pdb.Pdb.set_trace"),
        redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8")),
    ):
        names = _load(job)
        provided = vars(sys.modules["provided"])
        for name, args, kwargs in job.earlier:
            with suppress(Exception, SystemExit):
                _function(names, name)(*build(args, provided), **build(kwargs, provided))
        name, args, kwargs = build(call, provided)
        try:
            function = _function(names, name)
        except (Exception, SystemExit) as error:
            print(f"Importing {name} raised {error!r}. Mend that first.", file=sys.stderr)
            return 2
    if not callable(function):
        print(f"Your file doesn't define a function `{name}`, so there is nothing to step through.")
        return 2
    debugger.stop_at_breakpoints()
    try:
        result = debugger.runcall(function, *args, **kwargs)
    except (Exception, SystemExit) as error:
        _look_back(debugger, error)
    else:
        print(f"{name} returned {result!r}")
    return 0


def _function(names: dict[str, Any], name: str) -> Any:
    """Return the function with a name such as `total` or `shop.cart.total`, or None."""
    module, _, last = name.rpartition(".")
    return getattr(import_module(module), last, None) if module else names.get(name)


def _new_module(job: DebugJob, module_name: str) -> tuple[dict[str, Any], Provided]:
    """Run provided.py, and return the namespace of a new module that has its names."""
    seed_chance()
    source = Path("provided.py").read_bytes()
    values = run_provided(compile(source, os.path.abspath("provided.py"), "exec"))
    provided = Provided(parse(source), values)
    module = sys.modules[module_name] = ModuleType(module_name)
    names = vars(module)
    given = provided.names_for(parse(job.source, job.path) if job.is_main_file else None)
    names.update({name: values[name] for name in given if name in values})
    names["__file__"] = os.path.abspath(job.filename)
    return names, provided


def _load(job: DebugJob) -> dict[str, Any]:
    """Load the file as a check does: a line that raises stops only itself, and fixed names win."""
    name = Path(job.path).stem
    names, provided = _new_module(job, name)
    fixed = {each: names[each] for each in provided.fixed if each in names}
    tree = parse(job.source, job.path)
    helpers = HelperFinder(job.helpers, partial(_run_helper, job))
    helpers.install()
    if name in job.helpers and not tree.body:
        with suppress(Exception, SystemExit):
            helpers.run_as_package(name, sys.modules[name])
    statements, _ = provided.without_copies(tree)
    for line, code in compile_apart(statements, whole=compile(tree, job.path, "exec")):
        if (f"{name}.py", line) not in job.left_out:
            with suppress(Exception, SystemExit):
                exec(code, names)
    names.update(fixed)
    return names


def _run_helper(job: DebugJob, filename: str, source: bytes, module: ModuleType) -> bool:
    """Run a helper module as a check does. Its statements go by their lines."""
    path = module.__file__ or filename
    tree = parse(source, path)
    compiled = compile_apart(tree.body, whole=compile(tree, path, "exec"))
    left_out = [line for file, line in job.left_out if file == filename]
    run_helper([(line, line, code) for line, code in compiled], vars(module), left_out)
    return True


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
