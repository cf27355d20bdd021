"""What a Jupyter kernel does for a notebook's code, and plain Python doesn't."""

import builtins
import sys
from contextlib import ExitStack
from functools import cache
from inspect import CO_COROUTINE
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import TYPE_CHECKING, Any

from grader.sandbox.child.notebook.shell import Shell

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

# In a kernel a loop is always running. Here it is not, so that asyncio.run works as well.
_NEED_A_LOOP = {"create_task", "ensure_future", "gather", "get_event_loop", "get_running_loop"}
_RUN_A_LOOP = {"run", "run_until_complete", "run_forever"}

_last_load = ExitStack()


def undo_last_load() -> None:
    """Undo what the last load did to files and the environment, so that each load starts alike."""
    _last_load.close()


def prepare(module: ModuleType) -> None:
    """Supply IPython's built-in names, before each load of a notebook."""
    shell = Shell(module, undo=_last_load)
    vars(builtins).update(
        display=_display, get_ipython=lambda: shell, __ipython__=shell, __IPYTHON__=True
    )
    vars(builtins)["__builtin__"] = builtins
    sys.modules["__main__"] = module  # where unittest, doctest, timeit and pickle look


def run(statement: CodeType, namespace: dict[str, Any]) -> None:
    """Run one top-level statement, which may `await`."""
    if _needs_a_loop(statement, namespace):
        _run_in_the_loop(statement, namespace)
    else:
        exec(statement, namespace)
    if "IPython" in sys.modules and "get_ipython" in statement.co_names:
        _drop_imported_get_ipython(namespace)


def _needs_a_loop(statement: CodeType, namespace: dict[str, Any]) -> bool:
    if statement.co_flags & CO_COROUTINE:
        return True
    if "asyncio" not in sys.modules:
        return False
    names, waiting = set[str](), [statement]
    while waiting:  # through the notebook's own plain functions
        new = set(waiting.pop().co_names) - names
        names |= new
        for function in map(namespace.get, new):
            if isinstance(function, FunctionType) and function.__globals__ is namespace:
                code = function.__code__
                waiting += [] if code.co_flags & CO_COROUTINE else [code]
    return bool(names & _NEED_A_LOOP) and not names & _RUN_A_LOOP


def _run_in_the_loop(statement: CodeType, namespace: dict[str, Any]) -> None:
    async def evaluate() -> None:
        coroutine = eval(statement, namespace)
        if statement.co_flags & CO_COROUTINE:
            await coroutine

    if _loop().is_closed():
        _loop.cache_clear()
    _loop().run_until_complete(evaluate())


@cache
def _loop() -> "AbstractEventLoop":
    """Return the one event loop of all the cells, so that a task or a queue outlives its cell."""
    import asyncio

    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    _last_load.callback(loop.close)
    return loop


def _drop_imported_get_ipython(namespace: dict[str, Any]) -> None:
    """Replace an imported `get_ipython`, which would find no shell, with ours."""
    if namespace.get("get_ipython") is sys.modules["IPython"].get_ipython:
        namespace["get_ipython"] = vars(builtins)["get_ipython"]


def _display(*objects: object, display_id: object = None, **options: object) -> object:
    """Print the objects, as IPython's `display` does where there is no screen."""
    print(*objects)
    return SimpleNamespace(display=_display, update=_display) if display_id else None
