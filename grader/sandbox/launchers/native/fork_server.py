"""An interpreter that is kept warm to be forked, and is started again if it is killed."""

import socket
import subprocess
from contextlib import suppress
from functools import partial

from grader.errors import MachineError
from grader.sandbox.launchers.native.forking import ForkClient, ServerGone
from grader.sandbox.launchers.native.processes import LocalProcess, failure_of, start_interpreter


class ForkServer:
    """`entry` reads `settings` from its standard input, and then serves forks there."""

    def __init__(self, entry: str, settings: bytes) -> None:
        self._entry, self._settings = entry, settings
        self._running: tuple[subprocess.Popen[bytes], ForkClient] | None = None

    def start(self) -> "tuple[subprocess.Popen[bytes], ForkClient]":
        """It gets ready while the grader does other things."""
        if self._running is None:
            control, far = socket.socketpair()
            with far:
                streams = {"stdin": far, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
                self._running = start_interpreter(self._entry, **streams), ForkClient(control)
            with suppress(ConnectionError):
                control.sendall(self._settings)
        return self._running

    def fork(self, *sockets: socket.socket) -> LocalProcess:
        if self._running and self._running[0].poll() is not None:
            self.close()
        interpreter, client = self.start()
        try:
            return fork_process(client, *sockets)
        except ServerGone:
            self._running = None
            client.close()
            raise failure_of(interpreter) from None

    def close(self) -> None:
        if self._running:
            interpreter, client = self._running
            self._running = None
            client.close()
            interpreter.communicate()


def fork_process(client: ForkClient, *sockets: socket.socket) -> LocalProcess:
    pid = client.fork(*sockets)
    return LocalProcess(pid, partial(_end, client, pid))


def _end(client: ForkClient, pid: int, wait: bool) -> int:
    try:
        return client.end(pid, wait)
    except ServerGone:
        raise MachineError("The sandbox stopped working.") from None
