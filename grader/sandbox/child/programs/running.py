"""Running a student's file as a program, within the child's own process.

Unlike a load, a run leaves no statement out, and ends at its first exception.
"""

import atexit
import gc
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from types import ModuleType, TracebackType
from typing import Any, NoReturn

from grader.sandbox.chance import seed_chance
from grader.sandbox.child import patch_sync
from grader.sandbox.child.handlers import ChildContext, handles
from grader.sandbox.child.programs import run_folder
from grader.sandbox.child.programs.terminal import Terminal
from grader.sandbox.operations.programs import Command, RaiseCrash, ReadFile, RunProgram

_USUAL_FILTERS, _SHOW_WARNING = list(warnings.filters), warnings.showwarning
_LEVELS_TO_RUN = 8  # between here and the program's first line, and a few for `print`
_WARNING = 30  # logging's level, which needs no import of it


class _Runs:
    """What this child remembers from one run to the next."""

    first_files: dict[str, bytes] | None = None  # the folder, as the first isolated run found it
    crash: BaseException | None = None  # what ended the last run


_runs = _Runs()


@handles(RunProgram)
def _run_program(child: ChildContext, request: RunProgram) -> tuple[int, bool, dict[str, bytes]]:
    command, folder, files = request.command, child.folder, dict(request.command.files)
    with patch_sync.suspended():
        if command.is_isolated:
            _runs.first_files = _runs.first_files or run_folder.contents(folder)
            run_folder.restore(folder, _runs.first_files)
        run_folder.write(folder, files)
        with _own_process(child, command), Terminal(command.stdin, child.tell) as terminal:
            status = _run_main(child, command, terminal)
        before = (_runs.first_files or {}) | files
        written = run_folder.changes(folder, before) if command.is_isolated else {}
    return status, _runs.crash is not None, written


@handles(RaiseCrash)
def _raise_crash(_: ChildContext, request: RaiseCrash) -> None:
    if _runs.crash is not None:
        raise _runs.crash


@handles(ReadFile)
def _read_file(child: ChildContext, request: ReadFile) -> bytes | None:
    return run_folder.read(child.folder, request.name)


def _run_main(child: ChildContext, command: Command, terminal: Terminal) -> int:
    """Run the file as `__main__`, end as Python would, and return the exit status."""
    loader, filename = child.loader, command.filename
    status, _runs.crash = 0, None
    _make_room_on_the_stack()
    sys.argv = [filename, *command.args]
    seed_chance()
    module = sys.modules["__main__"] = loader.new_module("__main__", filename)
    if "/" in filename and not command.module:
        sys.path[0] = os.path.join(child.folder, os.path.dirname(filename))
    try:
        if command.module:
            loader.put_in_package(module, filename)
        loader.run_whole(module, filename)
    except SystemExit as end:
        status = _exit_status(end.code)
    except MemoryError:
        raise
    except BaseException as error:
        status, _runs.crash = 1, error
        terminal.flush()
        terminal.say("traceback", _traceback(error).encode(errors="backslashreplace"))
    _wait_for_threads()
    atexit._run_exitfuncs()
    del module
    _finalize(child, terminal)
    return status


def _make_room_on_the_stack() -> None:
    """Raise the recursion limit by the levels that are in use, which `python` would not need."""
    depth, frame = _LEVELS_TO_RUN, sys._getframe()
    while frame.f_back:
        depth, frame = depth + 1, frame.f_back
    sys.setrecursionlimit(sys.getrecursionlimit() + depth)


def _finalize(child: ChildContext, terminal: Terminal) -> None:
    """Let go of the program's modules, if it has a `__del__` that Python would now call."""
    own = {"__main__", child.load.module, *child.load.helpers}
    modules = _take_out_modules(own)
    is_needed = any(
        isinstance(value, type) and value.__module__ in modules and hasattr(value, "__del__")
        for module in modules.values()
        for value in list(getattr(module, "__dict__", {}).values())
    )
    if is_needed:
        terminal.flush_files()  # a collection may close a file before its buffer
        modules.clear()
        gc.collect()


@contextmanager
def _own_process(child: ChildContext, command: Command) -> Iterator[None]:
    """Imitate a new process, which a child can't start, by putting back what programs change."""
    own = {"__main__", "provided", child.load.module, *child.load.helpers}
    with ExitStack() as afterwards:
        afterwards.callback(sys.modules.update, _take_out_modules(own))
        afterwards.callback(_take_out_modules, own)
        afterwards.enter_context(_usual_logs_and_warnings())
        afterwards.callback(sys.setrecursionlimit, sys.getrecursionlimit())
        afterwards.callback(vars(sys).update, argv=sys.argv, path=sys.path)
        afterwards.callback(vars(os).update, _exit=os._exit)
        for name, value in command.environment.items():
            afterwards.callback(patch_sync.set_variable, name, os.environ.get(name))
            patch_sync.set_variable(name, value)
        afterwards.callback(patch_sync.change_folder, patch_sync.current_folder())
        os.chdir(os.path.join(child.folder, command.folder))
        sys.path = list(sys.path)
        vars(os)["_exit"] = _exit
        yield


def _take_out_modules(packages: set[str]) -> dict[str, ModuleType]:
    names = [name for name in sys.modules if name.partition(".")[0] in packages]
    return {name: sys.modules.pop(name) for name in names}


def _exit(status: int) -> NoReturn:
    raise SystemExit(status)


def _exit_status(code: object) -> int:
    if code is None or isinstance(code, int):
        return (code or 0) % 256
    with suppress(Exception):
        print(code, file=sys.stderr)
    return 1


def _traceback(error: BaseException) -> str:
    """Format a traceback from the first of the student's lines, which have relative names."""
    import traceback

    frames: TracebackType | None = error.__traceback__
    while frames and os.path.isabs(frames.tb_frame.f_code.co_filename):
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames))


def _wait_for_threads() -> None:
    """Wait for the program's threads, but not for a pool's idle workers, which Python would end."""
    threading = sys.modules.get("threading")
    for thread in threading.enumerate() if threading else ():
        is_ours = threading and thread in (threading.current_thread(), threading.main_thread())
        if not (is_ours or thread.daemon or thread.name.startswith("ThreadPoolExecutor")):
            thread.join()


@contextmanager
def _usual_logs_and_warnings() -> Iterator[None]:
    """Reset logging and warnings meanwhile, or else `basicConfig` might do nothing."""
    before = _swap_logging([], _WARNING)
    try:
        with warnings.catch_warnings():
            warnings.resetwarnings()
            vars(warnings).update(filters=list(_USUAL_FILTERS), showwarning=_SHOW_WARNING)
            yield
    finally:
        _swap_logging(*before)


def _swap_logging(handlers: list[Any], level: int) -> tuple[list[Any], int]:
    """Give the root logger these handlers and this level, and return those that it had."""
    logging = sys.modules.get("logging")
    if logging is None:
        return [], _WARNING
    before = logging.root.handlers, logging.root.level
    logging.root.handlers = handlers
    logging.root.setLevel(level)
    return before
