"""A process that forks copies of itself on request, and the other end that asks it to.

Children come from such a server, and so do checkers. It uses the standard library alone.
"""

import gc
import os
import signal
import socket
import struct
from _thread import RLock
from collections.abc import Callable
from contextlib import suppress

# 0 asks for a copy. An id ends that copy, and asks for its exit code. Minus an id only ends it.
_COMMAND = struct.Struct("!i")


class ServerGone(Exception):
    """The fork server has ended, or has closed its socket."""


class ForkClient:
    """The end that asks a fork server to make and end copies."""

    def __init__(self, control: socket.socket) -> None:
        self._control = control
        self._ready = False
        self._asking = RLock()  # two threads may each run a check

    def fork(self, *sockets: socket.socket) -> int:
        """Return the process id of a new copy, which has been given these sockets."""
        with self._asking:
            if not self._ready:
                self._ready = self._answer() == 0
            return self._ask(0, [each.fileno() for each in sockets])

    def end(self, pid: int, wait: bool) -> int:
        """Kill a copy. Return its exit code if told to wait, and otherwise 0."""
        if wait:
            with self._asking:
                return self._ask(pid, [])
        kill_group(pid)
        with suppress(OSError):
            self._control.sendall(_COMMAND.pack(-pid))
        return 0

    def close(self) -> None:
        """Tell the server to end its copies and exit."""
        # Not only close: a process forked from ours may hold the socket too.
        with self._control, suppress(OSError):
            self._control.shutdown(socket.SHUT_RDWR)

    def _ask(self, command: int, descriptors: list[int]) -> int:
        with suppress(OSError):
            if descriptors:
                socket.send_fds(self._control, [_COMMAND.pack(command)], descriptors)
            else:  # older macOS answers ENOMEM to an empty list of them (python/cpython#74387)
                self._control.sendall(_COMMAND.pack(command))
        return self._answer()

    def _answer(self) -> int:
        with suppress(OSError):
            if answer := self._control.recv(_COMMAND.size, socket.MSG_WAITALL):
                return int(_COMMAND.unpack(answer)[0])
        raise ServerGone


def serve(control: socket.socket, work: Callable[..., None]) -> None:
    """Fork copies on request, until the client goes.

    Each copy runs `work` on the descriptors that were sent for it.
    """
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # ignoring it is inherited, and loses exit codes
    gc.freeze()  # a collection in a copy would copy every page that it looked at
    running, dying = set[int](), list[int]()
    try:
        control.sendall(_COMMAND.pack(0))
        while True:
            command, descriptors, _, _ = socket.recv_fds(control, _COMMAND.size, 2)
            [pid] = _COMMAND.unpack(command)
            if pid < 0:
                dying.append(-pid)
            elif pid > 0:
                running.remove(pid)
                control.sendall(_COMMAND.pack(_end(pid)))
            else:
                running.add(pid := _fork(control, work, descriptors))
                control.sendall(_COMMAND.pack(pid))
                while dying:  # only now, so that the last copy's exit delays nobody
                    running.remove(pid := dying.pop())
                    _end(pid)
    except (ConnectionError, struct.error):
        pass
    finally:
        for pid in running:
            _end(pid)


def kill_group(pid: int) -> None:
    if hasattr(os, "killpg"):
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)


def _fork(control: socket.socket, work: Callable[..., None], descriptors: list[int]) -> int:
    if pid := os.fork():
        for descriptor in descriptors:
            os.close(descriptor)
        return pid
    try:
        os.setsid()
        control.close()
        work(*descriptors)
    finally:
        os._exit(1)


def _end(pid: int) -> int:
    with suppress(OSError):
        os.kill(pid, signal.SIGKILL)
    kill_group(pid)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
