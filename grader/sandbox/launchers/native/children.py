"""Children that are processes of this machine: forked, or started anew where there is no fork."""

import os
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from dataclasses import asdict
from functools import cached_property
from typing import IO, TYPE_CHECKING, Any

from grader.sandbox import scratch
from grader.sandbox.launchers import Imports, Process, Transport
from grader.sandbox.launchers.native.policy import Policy, library_path
from grader.sandbox.launchers.native.processes import (
    ForkServer,
    failure_of,
    own_subprocess,
    start_early,
    start_interpreter,
)
from grader.sandbox.launchers.native.sockets import SocketTransport
from grader.storage import digest
from grader.values import wire

if TYPE_CHECKING:
    from grader.sandbox.launchers.native.warm_libraries import WarmLibraries

_SERVER = "grader.sandbox.child.server"


def start_server_early() -> None:
    """Start the interpreter that a ForkLauncher is about to need."""
    start_early(f"{_SERVER}:serve_forks")


def native_platform() -> str:
    """Return a key that changes with this machine's Python and its packages."""
    folders = filter(os.path.isdir, library_path())
    names = [sorted({*os.listdir(folder)} - {"__pycache__"}) for folder in folders]
    return digest(sys.version, names)


class _NativeLauncher:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self.root = os.path.realpath(tempfile.mkdtemp(prefix="grade-"))
        if policy.user is not None:
            os.chmod(self.root, 0o711)
        self._settings = wire.pack({"policy": asdict(policy), "root": self.root})

    @property
    def protections(self) -> list[str]:
        return self._policy.protections

    @property
    def platform(self) -> str:
        return native_platform()

    def warm_up(self) -> None:
        pass

    def close(self) -> None:
        scratch.remove(self.root)


class ForkLauncher(_NativeLauncher):
    """A launcher that keeps one clean interpreter, which forks a child in about a millisecond."""

    def __init__(self, policy: Policy) -> None:
        super().__init__(policy)
        self._server = ForkServer(f"{_SERVER}:serve_forks", self._settings)

    def warm_up(self) -> None:
        self._server.start()

    def can_preload(self, imports: Imports) -> bool:
        # Without Landlock a server would import with rights that its children lack.
        return bool(self._policy.landlock) and self._warm.can_serve(imports)

    def start(self, imports: Imports | None = None) -> tuple[Process, Transport]:
        messages, far_messages = socket.socketpair()
        output, far_output = socket.socketpair()
        with far_messages, far_output:
            warm = imports and self._warm.fork(imports, far_messages, far_output)
            process = warm or self._server.fork(far_messages, far_output)
        return process, SocketTransport(messages, output)

    @cached_property
    def _warm(self) -> "WarmLibraries":
        from grader.sandbox.launchers.native.warm_libraries import WarmLibraries

        return WarmLibraries(self._server, self.root)

    def close(self) -> None:
        if "_warm" in vars(self):
            self._warm.close()
        self._server.close()
        super().close()


class SubprocessLauncher(_NativeLauncher):
    """A launcher that starts a new interpreter for each child. It works everywhere, slowly."""

    def can_preload(self, imports: Imports) -> bool:
        return False

    def start(self, imports: Imports | None = None) -> tuple[Process, Transport]:
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        child: Any = start_interpreter(f"{_SERVER}:serve_once", **pipes, bufsize=0)
        with suppress(BrokenPipeError):
            child.stdin.write(self._settings)
        started = wire.pack("started")
        if child.stdout.read(len(started)) != started:
            raise failure_of(child)
        # Windows can't wait on pipes, so threads join them to sockets.
        messages, far_messages = socket.socketpair()
        output, far_output = socket.socketpair()
        _pump(far_messages.makefile("rb", 0), child.stdin)
        _pump(child.stdout, far_messages.makefile("wb", 0), far_messages)
        _pump(child.stderr, far_output.makefile("wb", 0), far_output)
        return own_subprocess(child), SocketTransport(messages, output)


def _pump(
    source: IO[bytes] | Any, target: IO[bytes] | Any, end: socket.socket | None = None
) -> None:
    """Copy from `source` to `target` on a thread. When the source ends, shut down `end`."""

    def copy() -> None:
        with suppress(OSError), source, target:
            while chunk := source.read(1 << 16):
                while chunk:
                    chunk = chunk[target.write(chunk) :]
        if end:
            with end, suppress(OSError):
                end.shutdown(socket.SHUT_WR)

    threading.Thread(target=copy, daemon=True).start()
