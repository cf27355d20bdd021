"""The checker's side: its template, and what a copy of that is given."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module

from grader.sandbox.launchers import CheckerHost, Line, Listener, Transport
from grader.sandbox.launchers.browser import compat, missing_features, system
from grader.sandbox.launchers.browser.processes import BrowserProcess

# Loading machine code changes more than memory, so no copy may be the first to do it.
_COMPILED = "msgspec", "hypothesis._native"
_LOW_DESCRIPTORS = range(4, 64)


def prepare_template(entry: str) -> None:
    """Make this interpreter ready to be copied for checkers.

    `entry` names the `module:function` that each checker runs, on a CheckerHost.
    """
    module, _, function = entry.partition(":")
    work: Callable[[CheckerHost], None] = getattr(import_module(module), function)
    for name in _COMPILED:
        import_module(name)
    missing_features.install()
    compat.install()

    def obey() -> None:
        command, *modules = system.read().decode().split()
        for name in modules:
            import_module(name)
        if command == "start":
            work(BrowserHost())

    system.run_next(obey)


class BrowserHost:
    """A CheckerHost in a browser, where there is no kernel to confine it."""

    def __init__(self) -> None:
        self.line: Line = _LineToEngine()

    def limit_memory(self, memory_mb: int) -> None:
        system.call("limit", memory_mb)

    def confine(self, readable: list[str], listable: list[str], writable: list[str]) -> None:
        pass  # the audit hook is the only guard

    def can_fork(self) -> bool:
        """Whether no file is open. Copies would share its position."""
        for descriptor in _LOW_DESCRIPTORS:
            with suppress(OSError):
                os.fstat(descriptor)
                return False
        return True

    def serve_copies(self, work: Callable[[Line], None]) -> None:
        system.run_next(partial(work, self.line))

    serve_once = serve_copies


class _LineToEngine:
    def send(self, message: bytes) -> None:
        system.call("say", data=message)

    def receive(
        self, seconds: float | None = None, listener: Listener | None = None
    ) -> bytes | None:
        return system.read()

    def send_transport(self, transport: Transport) -> None:
        raise NotImplementedError("a checker has no children of its own")

    def receive_transport(self) -> Transport:
        return BrowserProcess(int(system.read()))

    def close(self) -> None:
        pass
