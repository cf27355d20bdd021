"""The engine's side: each child and each checker is a copy of a template."""

import sys
from collections.abc import Sequence

from grader.sandbox.launchers import (
    CheckerProcess,
    Imports,
    Line,
    Listener,
    Process,
    Sandbox,
    Transport,
)
from grader.sandbox.launchers.browser import system
from grader.sandbox.launchers.browser.processes import BrowserProcess


def open_sandbox() -> Sandbox:
    return Sandbox(BrowserLauncher(), BrowserCheckers())


def _template(name: str) -> BrowserProcess:
    return BrowserProcess(int(system.call("template", data=name.encode())))


class BrowserLauncher:
    """The launcher of children in a browser."""

    root = "/scratch"

    @property
    def protections(self) -> list[str]:
        return ["browser"]

    @property
    def platform(self) -> str:
        return sys.version

    def warm_up(self) -> None:
        pass

    def can_preload(self, imports: Imports) -> bool:
        return False

    def start(self, imports: Imports | None = None) -> tuple[Process, Transport]:
        child = _template("child").fork()
        return child, child

    def close(self) -> None:
        pass


class BrowserCheckers:
    """The launcher of checkers in a browser."""

    root = "/checkers"

    @property
    def libraries(self) -> list[str]:
        return ["/lib", "/site-packages"]

    def warm_up(self, modules: Sequence[str]) -> None:
        template = _template("checker")
        template.send(" ".join(["import", *modules]).encode())
        template.receive(0)

    def start(self) -> CheckerProcess:
        checker = _BrowserChecker(_template("checker").fork())
        checker.line.send(b"start")
        return checker

    def close(self) -> None:
        pass


class _BrowserChecker:
    def __init__(self, process: BrowserProcess) -> None:
        self._own = process
        self.process: Process = process
        self.line: Line = _LineToChecker(process)

    def share_core(self, child: Process) -> None:
        pass

    def fork(self) -> CheckerProcess:
        return _BrowserChecker(self._own.fork())

    def close(self) -> None:
        self.process.end()


class _LineToChecker:
    def __init__(self, checker: BrowserProcess) -> None:
        self._checker = checker

    def send(self, message: bytes) -> None:
        self._checker.send(message)

    def receive(
        self, seconds: float | None = None, listener: Listener | None = None
    ) -> bytes | None:
        return self._checker.receive(0, listener=listener) or None

    def send_transport(self, transport: Transport) -> None:
        assert isinstance(transport, BrowserProcess)
        self.send(str(transport.number).encode())

    def receive_transport(self) -> Transport:
        raise NotImplementedError("a checker has no children of its own")

    def close(self) -> None:
        pass
