"""The engine's side: a few warm hosts, each of which runs one child at a time."""

import json
import os
import socket
import tempfile
from collections.abc import Callable
from contextlib import closing, suppress

from grader.errors import MachineError
from grader.sandbox import scratch
from grader.sandbox.launchers import WASM, CheckerProcess, Imports, Process, Transport, Usage
from grader.sandbox.launchers.native.checkers import NativeCheckers
from grader.sandbox.launchers.native.children import native_platform
from grader.sandbox.launchers.native.policy import Policy
from grader.sandbox.launchers.native.sockets import SocketTransport
from grader.sandbox.launchers.wasm import END, KILLED, TELL_MISSING, InstanceEnded
from grader.sandbox.launchers.wasm.image import image_key, ready_image
from grader.storage import digest

# Python takes longer in WebAssembly, so a child's clock runs this much slower.
# See docs/reference/security.md.
SLOWDOWN = 4

_HOST = "grader.sandbox.launchers.wasm.host:serve"
_GONE = "The process that runs WebAssembly was ended. Is memory short?"


class WasmLauncher:
    """The launcher of children in WebAssembly. Making one builds the image, if that is needed."""

    def __init__(self, policy: Policy) -> None:
        self._key = image_key()
        self._image = ready_image(self._key)
        # A host starts as a checker does where there is no fork: a clean interpreter with a line.
        self._interpreters = NativeCheckers(policy, _HOST, forks=False)
        self._hosts: list[CheckerProcess] = []
        self._idle: list[CheckerProcess] = []
        self.root = os.path.realpath(tempfile.mkdtemp(prefix="grade-"))
        self._missing_features: list[str] = []

    @property
    def protections(self) -> list[str]:
        return ["process", WASM]

    @property
    def platform(self) -> str:
        """A key for the image and for this machine's packages.

        Those count because checkers use them, and because they decide what is a missing feature.
        """
        return digest(self._key, native_platform())

    def warm_up(self) -> None:
        pass

    def can_preload(self, imports: Imports) -> bool:
        return False

    def start(self, imports: Imports | None = None) -> tuple[Process, Transport]:
        host = self._idle.pop() if self._idle else self._new_host()
        messages, far_messages = socket.socketpair()
        output, far_output = socket.socketpair()
        transport = SocketTransport(messages, output)
        try:
            with closing(SocketTransport(far_messages, far_output)) as far:
                host.line.send_transport(far)
                host.line.receive()
        except (EOFError, OSError):
            transport.close()
            self._retire(host)
            raise MachineError(_GONE) from None
        return _Instance(host, messages, self._take_back), transport

    def missing_features(self) -> list[str]:
        """Return all that children have missed so far, including those that are still running."""
        for host in self._hosts:
            if host not in self._idle:
                try:
                    host.line.send(TELL_MISSING)
                    self._missing_features += json.loads(host.line.receive() or b"")
                except EOFError:
                    raise MachineError(_GONE) from None
        return self._missing_features

    def close(self) -> None:
        for host in list(self._hosts):
            self._retire(host)
        self._interpreters.close()
        scratch.remove(self.root)

    def _new_host(self) -> CheckerProcess:
        host = self._interpreters.start()
        self._hosts.append(host)
        try:
            host.line.send(str(self._image).encode())
            problem = host.line.receive()
        except EOFError:
            problem = b"its process ended"
        if problem:
            self._retire(host)
            raise MachineError(f"WebAssembly could not start: {problem.decode()[:500]}")
        return host

    def _take_back(self, host: CheckerProcess, ending: InstanceEnded) -> None:
        self._missing_features += ending.missing_features
        if ending.is_free:
            self._idle.append(host)
        else:
            self._retire(host)

    def _retire(self, host: CheckerProcess) -> None:
        if host in self._hosts:
            self._hosts.remove(host)
            host.close()


class _Instance:
    """A child, which is measured by its host's process."""

    def __init__(
        self,
        host: CheckerProcess,
        messages: socket.socket,
        give_back: Callable[[CheckerProcess, InstanceEnded], None],
    ) -> None:
        self._host, self._messages, self._give_back = host, messages, give_back
        self._earlier_seconds = host.process.cpu_seconds()
        self._is_over = False

    def cpu_seconds(self) -> float:
        return max(0, self._host.process.cpu_seconds() - self._earlier_seconds) / SLOWDOWN

    def usage(self) -> Usage:
        if self._is_over:  # its host may be running another child by now
            return Usage(cpu_seconds=0)
        usage = self._host.process.usage()
        seconds = max(0, usage.cpu_seconds - self._earlier_seconds)
        charged = seconds / SLOWDOWN
        return usage._replace(
            cpu_seconds=charged,
            # The rest of its time must not be taken for sleep.
            queued_seconds=usage.queued_seconds + seconds - charged,
            exiting=True,  # a child can't close its link in any other way
            threads=0,
        )

    def end(self, wait: bool = False) -> int:
        """End the child, and wait for it even if not told to.

        On Windows its folder can't be removed while it has that open.
        """
        self._is_over = True
        with suppress(OSError):
            self._messages.shutdown(socket.SHUT_WR)
        try:
            self._host.line.send(END)
            ending = InstanceEnded(*json.loads(self._host.line.receive() or b""))
        except EOFError:
            ending = InstanceEnded(KILLED, missing_features=[], is_free=False, failure=_GONE)
        self._give_back(self._host, ending)
        if ending.failure and wait:
            raise MachineError(f"The sandbox stopped working. {ending.failure}")
        return ending.exit_code
