"""Running a student's file from top to bottom: as a program, by `runpy`, or by an import."""

import atexit
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from types import ModuleType, TracebackType
from typing import Any, NoReturn

from grader.sandbox import protocol
from grader.sandbox.child import doctests, patch_sync
from grader.sandbox.child.load.loader import ModuleLoader
from grader.sandbox.child.programs import run_folder
from grader.sandbox.child.programs.terminal import Terminal
from grader.sandbox.provided import seed_chance

_USUAL_FILTERS, _SHOW_WARNING = list(warnings.filters), warnings.showwarning
_WARNING = 30  # logging's level, which needs no import of it


class ProgramRunner:
    """Unlike a load, each of these runs leaves nothing out, and ends at its first exception."""

    def __init__(
        self, request: protocol.Load, loader: ModuleLoader, tell: Callable[[protocol.Talk], None]
    ) -> None:
        self._request, self._loader, self._tell = request, loader, tell
        self._filename = f"{request.module}.py"
        self._folder = os.getcwd()
        self._first_files: dict[str, bytes] | None = None
        self._crash: BaseException | None = None
        self.is_loaded = not request.deferred

    @property
    def operations(self) -> dict[str, Callable[..., Any]]:
        return {
            protocol.PROGRAM: self._run_program,
            "raise_crash": self._raise_crash,
            "read_file": lambda name: run_folder.read(self._folder, name),
            "runpy": self._runpy,
            "import": self._import,
            "put_helpers": self._put_helpers,
            "forget_module": _forget_module,
        }

    def _run_program(
        self,
        filename: str,
        args: tuple[str, ...],
        stdin: bytes,
        files: dict[str, bytes],
        folder: str,
        environment: dict[str, str | None],
        is_isolated: bool,
        module: str,
    ) -> tuple[int, bool, dict[str, bytes]]:
        """Its exit status, whether it crashed and, if it `is_isolated`, the files it wrote."""
        with patch_sync.suspended():
            if is_isolated:
                self._first_files = self._first_files or run_folder.contents(self._folder)
                run_folder.restore(self._folder, self._first_files)
            run_folder.write(self._folder, files)
            with self._own_process(folder, environment), Terminal(stdin, self._tell) as terminal:
                status = self._run_main(filename, bool(module), args, terminal)
            before = (self._first_files or {}) | files
            written = run_folder.changes(self._folder, before) if is_isolated else {}
        return status, self._crash is not None, written

    def _run_main(
        self, filename: str, is_module: bool, args: tuple[str, ...], terminal: Terminal
    ) -> int:
        status, self._crash = 0, None
        sys.argv = [filename, *args]
        seed_chance()
        module = sys.modules["__main__"] = self._loader.new_module("__main__", filename)
        if "/" in filename and not is_module:
            sys.path[0] = os.path.join(self._folder, os.path.dirname(filename))
        try:
            if is_module:
                self._loader.put_in_package(module, filename)
            self._loader.run_whole(module, filename)
        except SystemExit as end:
            status = _exit_status(end.code)
        except MemoryError:
            raise
        except BaseException as error:
            status, self._crash = 1, error
            terminal.flush()
            terminal.say("traceback", _traceback(error).encode(errors="backslashreplace"))
        _wait_for_threads()
        atexit._run_exitfuncs()
        return status

    @contextmanager
    def _own_process(self, folder: str, environment: dict[str, str | None]) -> Iterator[None]:
        """A child can't start a process. So what a program often changes is put back after it."""
        with ExitStack() as afterwards:
            afterwards.callback(self._put_back_modules, self._take_out_modules())
            afterwards.enter_context(_usual_logs_and_warnings())
            afterwards.callback(sys.setrecursionlimit, sys.getrecursionlimit())
            afterwards.callback(vars(sys).update, argv=sys.argv, path=sys.path)
            afterwards.callback(vars(os).update, _exit=os._exit)
            for name, value in environment.items():
                afterwards.callback(patch_sync.set_variable, name, os.environ.get(name))
                patch_sync.set_variable(name, value)
            afterwards.callback(patch_sync.change_folder, patch_sync.current_folder())
            os.chdir(os.path.join(self._folder, folder))
            sys.path = list(sys.path)
            vars(os)["_exit"] = _exit
            yield

    def _take_out_modules(self) -> dict[str, ModuleType]:
        own = {"__main__", "provided", self._request.module, *self._request.helpers}
        names = [name for name in sys.modules if name.partition(".")[0] in own]
        return {name: sys.modules.pop(name) for name in names}

    def _put_back_modules(self, modules: dict[str, ModuleType]) -> None:
        self._take_out_modules()
        sys.modules.update(modules)

    def _put_helpers(self, helpers: dict[str, bytes]) -> None:
        """Code that has imported another version is loaded again, or it would keep its classes."""
        were_imported = [doctests.put_helper(name, source) for name, source in helpers.items()]
        if any(were_imported):
            self._loader.load({})

    def _raise_crash(self) -> None:
        """So that the last run's exception can be examined like any other."""
        if self._crash is not None:
            raise self._crash

    def _runpy(
        self,
        filename: str,
        is_module: bool,
        name: str,
        given: dict[str, Any],
        argv: tuple[str, ...],
    ) -> tuple[ModuleType, list[str]]:
        """The module, and the names in it."""
        module = self._loader.new_module(name, filename)
        vars(module).update(given, __name__=name)
        with ExitStack() as afterwards:
            if name in sys.modules:
                afterwards.callback(sys.modules.__setitem__, name, sys.modules[name])
            afterwards.callback(sys.modules.pop, name, None)
            afterwards.callback(setattr, sys, "argv", sys.argv)
            sys.modules[name], sys.argv = module, list(argv)
            if is_module:
                self._loader.put_in_package(module, filename)
            self._loader.run_whole(module, filename)
        return module, [each for each in vars(module) if type(each) is str]

    def _import(self, is_reload: bool, argv: tuple[str, ...]) -> None:
        """A reload keeps the module's old names, and another import doesn't."""
        loader, name = self._loader, self._request.module
        if not (is_reload and self.is_loaded):
            loader.module = sys.modules[name] = loader.new_module(name, self._filename)
        self.is_loaded = True
        with ExitStack() as afterwards:
            afterwards.callback(setattr, sys, "argv", sys.argv)
            sys.argv = list(argv)
            loader.run_whole(loader.module, self._filename)


def _forget_module(name: str) -> None:
    sys.modules.pop(name, None)


def _exit(status: int) -> NoReturn:
    raise SystemExit(status)


def _exit_status(code: object) -> int:
    if code is None or isinstance(code, int):
        return (code or 0) % 256
    with suppress(Exception):
        print(code, file=sys.stderr)
    return 1


def _traceback(error: BaseException) -> str:
    """From the first of the student's lines, which are compiled under relative names."""
    import traceback

    frames: TracebackType | None = error.__traceback__
    while frames and os.path.isabs(frames.tb_frame.f_code.co_filename):
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames))


def _wait_for_threads() -> None:
    """But not for a pool's idle workers, which Python would tell to end."""
    threading = sys.modules.get("threading")
    for thread in threading.enumerate() if threading else ():
        is_ours = threading and thread in (threading.current_thread(), threading.main_thread())
        if not (is_ours or thread.daemon or thread.name.startswith("ThreadPoolExecutor")):
            thread.join()


@contextmanager
def _usual_logs_and_warnings() -> Iterator[None]:
    """Whatever a test or an earlier run has set up. Else `basicConfig` would do nothing."""
    before = _swap_logging([], _WARNING)
    try:
        with warnings.catch_warnings():
            warnings.resetwarnings()
            vars(warnings).update(filters=list(_USUAL_FILTERS), showwarning=_SHOW_WARNING)
            yield
    finally:
        _swap_logging(*before)


def _swap_logging(handlers: list[Any], level: int) -> tuple[list[Any], int]:
    """Gives what the root logger had."""
    logging = sys.modules.get("logging")
    if logging is None:
        return [], _WARNING
    before = logging.root.handlers, logging.root.level
    logging.root.handlers = handlers
    logging.root.setLevel(level)
    return before
