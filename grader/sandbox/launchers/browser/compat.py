"""Making Python in a browser behave as it does in a terminal, where ordinary code would notice."""

import shutil
import tempfile
import time
from collections.abc import Callable
from functools import wraps

from grader.sandbox.launchers import differences

_CLOCKS = "time", "monotonic", "perf_counter"
_LEAST_SECONDS = 1e-6


def install() -> None:
    """Patch the standard library, before this interpreter is copied."""
    differences.widen_maxsize()
    # What is mounted from another interpreter is found by its name, never by its descriptor.
    vars(tempfile)["TemporaryFile"] = tempfile.NamedTemporaryFile
    vars(shutil)["_rmtree_impl"] = vars(shutil)["_rmtree_unsafe"]
    for name in _CLOCKS:
        setattr(time, name, _always_advancing(getattr(time, name)))


def _always_advancing(clock: Callable[[], float]) -> Callable[[], float]:
    """Return a clock that never gives the same time twice.

    A browser's clock is coarse, so a short piece of work would take no time at all.
    """
    last = 0.0

    @wraps(clock)
    def read() -> float:
        nonlocal last
        last = max(clock(), last + _LEAST_SECONDS)
        return last

    return staticmethod(read)  # as with a built-in, a class can keep it
