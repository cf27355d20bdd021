"""Running a student's file again for a test: by `runpy`, by a reload or by another import.

Unlike a load, such a run leaves no statement out, and ends at its first exception.
"""

import sys
from contextlib import ExitStack
from types import ModuleType

from grader.sandbox.child.handlers import ChildContext, handles
from grader.sandbox.operations.modules import ForgetModule, ListNames, Reload, RunFile, RunImport


def names_in(module: ModuleType) -> list[str]:
    """Return a module's names. Student code can put other keys into its namespace too."""
    return [name for name in vars(module) if type(name) is str]


@handles(ListNames)
def _list_names(_: ChildContext, request: ListNames) -> list[str]:
    return names_in(request.module)


@handles(RunFile)
def _run_file(child: ChildContext, request: RunFile) -> tuple[ModuleType, list[str]]:
    name, filename = request.run_name, request.filename
    module = child.loader.new_module(name, filename)
    vars(module).update(request.init_globals, __name__=name)
    with ExitStack() as afterwards:
        if name in sys.modules:
            afterwards.callback(sys.modules.__setitem__, name, sys.modules[name])
        afterwards.callback(sys.modules.pop, name, None)
        afterwards.callback(setattr, sys, "argv", sys.argv)
        sys.modules[name], sys.argv = module, list(request.argv)
        if request.is_module:
            child.loader.put_in_package(module, filename)
        child.loader.run_whole(module, filename)
    return module, names_in(module)


@handles(RunImport)
def _run_import(child: ChildContext, request: RunImport) -> None:
    loader, name = child.loader, child.load.module
    filename = f"{name}.py"
    if not (request.is_reload and child.is_loaded):
        loader.module = sys.modules[name] = loader.new_module(name, filename)
    child.is_loaded = True
    with ExitStack() as afterwards:
        afterwards.callback(setattr, sys, "argv", sys.argv)
        sys.argv = list(request.argv)
        loader.run_whole(loader.module, filename)


@handles(Reload)
def _reload(child: ChildContext, request: Reload) -> None:
    child.is_loaded = True
    child.loader.load(dict(request.replacements))
    child.after_reload()


@handles(ForgetModule)
def _forget_module(_: ChildContext, request: ForgetModule) -> None:
    sys.modules.pop(request.name, None)
