"""Noticing what a test has patched or seeded, so that it can be repeated in the child."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from importlib import import_module
from io import StringIO
from os import getcwd  # by name, since a test may patch the module
from types import ModuleType
from typing import Any

from grader.sandbox.operations import Operation
from grader.sandbox.operations.patches import Patch, RelayLogs, SetRandomState, Unpatch

Namespaces = Mapping[str, Mapping[str, Any]]  # by the name that a `Patch` has for each

_UNSET, _ENVIRON = object(), os.environ


class PatchWatcher:
    """Compares some namespaces, the environment and the working folder with how they were.

    It hooks the `seed` function of each of the `generators`, such as `random`. Their state crosses
    only after a seed, or the student's code could foresee a test's unseeded draws.
    """

    def __init__(self, namespaces: Namespaces, generators: list[str]) -> None:
        self._namespaces = namespaces
        self._environment: tuple[Any, Any] = None, None
        self.seeded: dict[str, Callable[[], Any]] = {}  # how to get each one's state
        for name in generators:
            with suppress(ImportError):  # the test's own import will say what is wrong
                self._hook_seed(name)
        self._limit = sys.getrecursionlimit()
        self._at_first = self._before = self._snapshot()
        self._sent: dict[tuple[str, str], Any] = {}

    def start_afresh(self) -> None:
        """Note how things stand, so that the patches of the next test can be told from the rest."""
        # A library changes as it is used, but only the test files can have changed these two.
        self._before = self._snapshot()
        self._before["os.environ"] = self._at_first["os.environ"]
        self._before["builtins"] |= self._at_first["builtins"]
        self._sent = {}

    def patched(self) -> dict[tuple[str, str], Any]:
        """Return the present value of each place that has been patched."""
        return {
            (space, name): value
            for space, now in self._now().items()
            if now != self._before[space]
            for name, value in now.items()
            # Of a class, `__init__` may be patched. Python itself sets other such names.
            if not name.startswith("_") or (":" in space and callable(value))
            if not isinstance(value, ModuleType)
            if not _same(value, self._before[space].get(name, _UNSET))
        }

    def news(self, patched: dict[tuple[str, str], Any]) -> Iterator[Operation[None]]:
        """Yield the operations that leave the child with these patches, and with the seeds."""
        sent, self._sent = self._sent, patched
        yield from (Unpatch(*place) for place in sent if place not in patched)
        for place, value in patched.items():
            if not _same(value, sent.get(place, _UNSET)):
                yield Patch(*place, value)
        while self.seeded:
            name, get_state = self.seeded.popitem()
            yield SetRandomState(name, get_state())

    def new_recursion_limit(self) -> Iterator[Patch]:
        """Yield a patch, if the test has changed the limit since this was last asked."""
        if self._limit != sys.getrecursionlimit():
            self._limit = sys.getrecursionlimit()
            yield Patch("sys", "getrecursionlimit()", self._limit)

    def _hook_seed(self, name: str) -> None:
        names = vars(import_module(name))
        real, get_state = names["seed"], names.get("getstate") or names["get_state"]

        def seed(*args: Any, **kwargs: Any) -> None:
            real(*args, **kwargs)
            self.seeded[name] = get_state

        names["seed"] = seed

    def _snapshot(self) -> dict[str, dict[str, Any]]:
        return {space: dict(now) for space, now in self._now().items()}

    def _now(self) -> Namespaces:
        typed = {"stdin": sys.stdin} if type(sys.stdin) is StringIO else {}
        # Decoding the environment costs more than a request, so it waits for a change.
        raw = {**vars(_ENVIRON)["_data"], _ENVIRON.encodekey("PYTEST_CURRENT_TEST"): None}
        if raw != self._environment[0]:
            decoded = {k: v for k, v in _ENVIRON.items() if not k.startswith("PYTEST_")}
            self._environment = raw, decoded
        places = {"os.environ": self._environment[1], "os.getcwd": {"cwd": getcwd()}}
        return {**self._namespaces, **places, "sys": {**typed, "argv": sys.argv, "exit": sys.exit}}


def relay_of_logs() -> RelayLogs:
    """Return the operation after which the child's log records and warnings are repeated here."""
    import logging
    import warnings

    return RelayLogs(
        log=lambda name, level, text: logging.getLogger(str(name)).log(int(level), "%s", str(text)),
        warn=lambda text, category: warnings.warn(str(text), category, stacklevel=1),
    )


def _same(one: Any, other: Any) -> bool:
    return one is other or (type(one) is type(other) is str and one == other)
