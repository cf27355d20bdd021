"""Awaiting a coroutine that is on the other side. Both sides import this module.

It runs there as a task, on that side's event loop. This side asks how it is doing until it is
done, and lets its own tasks run in between.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

Poll = Callable[[float, bool], tuple[bool, Any]]  # `poll`, on the other side

_TURN_SECONDS, _PAUSE_SECONDS = 0.004, 0.001
_tasks: dict[int, tuple[Any, Any]] = {}  # by the awaitable's id: itself, and its task


def poll(awaitable: Any, seconds: float, cancels: bool) -> tuple[bool, Any]:
    """Let an awaitable run for a while. Return whether it is done, and what it gave."""
    import asyncio

    try:
        loop = asyncio.get_running_loop()
    except RuntimeError:
        loop = _own_loop()
    if id(awaitable) not in _tasks:
        _tasks[id(awaitable)] = awaitable, asyncio.ensure_future(awaitable, loop=loop)
    _, task = _tasks[id(awaitable)]
    if cancels:
        task.cancel()
    if not loop.is_running():
        loop.run_until_complete(asyncio.wait([task], timeout=min(seconds, _TURN_SECONDS)))
    if not task.done():
        return False, None
    del _tasks[id(awaitable)]
    return True, None if task.cancelled() else task.result()


async def await_remote(ask: Poll) -> Any:
    """Return or raise as the other side's awaitable does."""
    is_done, value = ask(0, False)  # at once, so that tasks which are gathered start together
    if is_done:
        return value
    import asyncio

    try:
        while not is_done:
            await asyncio.sleep(_PAUSE_SECONDS)
            is_done, value = ask(_TURN_SECONDS, False)
    except asyncio.CancelledError:
        with suppress(Exception):
            ask(_TURN_SECONDS, True)
        raise
    return value


async def as_coroutine(awaitable: Any) -> Any:
    """Await it. Only a real coroutine is taken by the likes of `asyncio.run`."""
    return await awaitable


@cache
def _own_loop() -> Any:
    import asyncio

    return asyncio.new_event_loop()
