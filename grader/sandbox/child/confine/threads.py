"""Room for many threads and deep recursion, and `multiprocessing`'s locks for threads alone."""

import _multiprocessing  # type: ignore[import-not-found]
import _thread
import resource
import sys
from collections.abc import Callable
from typing import Any

from grader.sandbox.child.wrapping import wrap

_USUAL_STACK = 8 << 20
_SMALLEST_STACK = 1 << 20  # enough for Python's usual limit of 1,000 calls
_RECURSIVE = 0  # multiprocessing's number for the kind of an RLock

_starting = _thread.RLock()


def fit_stacks() -> None:
    """Give each new thread a stack that fits into the memory limit."""
    wrap(_thread, "start_new_thread", _start)
    if sys.version_info >= (3, 13):
        wrap(_thread, "start_joinable_thread", _start)
        # It keeps the function that it finds, and from 3.14 `ctypes` has imported it by now.
        if threading := sys.modules.get("threading"):
            vars(threading)["_start_joinable_thread"] = _thread.start_joinable_thread
    # The main thread's stack is left to the memory limit, against which it counts as it grows.
    _, most = resource.getrlimit(resource.RLIMIT_STACK)
    resource.setrlimit(resource.RLIMIT_STACK, (most, most))


def keep_locks_in_process() -> None:
    """Make `multiprocessing`'s locks local to this process.

    Even a ThreadPool makes one, and a real one is a file in the shared /dev/shm.
    """
    vars(_multiprocessing)["SemLock"] = _LocalSemLock


def _start(original: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    with _starting:
        asked = _thread.stack_size()
        _thread.stack_size(_stack_size(asked))
        try:
            return original(*args, **kwargs)
        finally:
            _thread.stack_size(asked)


def _stack_size(asked: int) -> int:
    """Return the size of the next thread's stack. All of it counts against the memory limit.

    A thread that is started to recurse in is among the first, and a pool's threads are many and
    shallow. So the first may have half of the memory, the second an eighth, and so on.
    """
    memory, _ = resource.getrlimit(resource.RLIMIT_AS)
    if memory == resource.RLIM_INFINITY:
        return asked or _USUAL_STACK
    place = _thread._count() + 1
    share = max(memory // (2 * place**2), _SMALLEST_STACK)
    return min(asked or _USUAL_STACK, share)


class _LocalSemLock:
    """What `multiprocessing.synchronize` needs of `_multiprocessing.SemLock`."""

    SEM_VALUE_MAX = 2**31 - 1
    name = handle = None

    def __init__(self, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> None:
        from threading import Semaphore

        self.kind, self.maxvalue = kind, maxvalue
        self._semaphore = Semaphore(value)
        self._owner = self._held = 0

    def acquire(self, block: bool = True, timeout: float | None = None) -> bool:
        again = self.kind == _RECURSIVE and self._is_mine()
        if not (again or self._semaphore.acquire(block, timeout if block else None)):
            return False
        self._owner = _thread.get_ident()
        self._held += 1
        return True

    def release(self) -> None:
        if self.kind == _RECURSIVE and not self._is_mine():
            raise AssertionError("attempt to release recursive lock not owned by thread")
        if self._get_value() >= self.maxvalue:
            raise ValueError("semaphore or lock released too many times")
        self._held -= 1
        if self.kind != _RECURSIVE or not self._held:
            self._semaphore.release()

    def __enter__(self) -> bool:
        return self.acquire()

    def __exit__(self, *_: object) -> None:
        self.release()

    def _count(self) -> int:
        return self._held

    def _is_mine(self) -> bool:
        return self._held > 0 and self._owner == _thread.get_ident()

    def _get_value(self) -> int:
        return self._semaphore._value

    def _is_zero(self) -> bool:
        return self._get_value() == 0
