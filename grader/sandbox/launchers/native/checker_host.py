"""The start of a native checker: a fixed environment, its confinement, and forking it."""

import gc
import os
import site
import socket
import stat
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any, NoReturn

from grader.sandbox import kernel, scratch
from grader.sandbox.kernel.landlock import EVERYTHING, EXECUTE, LIST, READ, Landlock
from grader.sandbox.launchers import Line
from grader.sandbox.launchers.native import forking
from grader.sandbox.launchers.native.sockets import SocketLine
from grader.sandbox.readable import prove_readable, sample_files
from grader.values import wire

_LOW_DESCRIPTORS = range(3, 64)


class NativeHost:
    """A CheckerHost in a process of this machine. It confines with Landlock where there is one."""

    def __init__(self, own: socket.socket, settings: dict[str, Any], forks: bool) -> None:
        kernel.die_with_parent()
        self._own, self._settings, self._forks = own, settings, forks
        self.line: Line = SocketLine(own)
        self._open_at_start = _open_descriptors() if forks else set()

    def limit_memory(self, memory_mb: int) -> None:
        if sys.platform != "win32":
            import resource

            # Of data, and not of addresses: the code of large libraries would use those up.
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_DATA, (memory_mb << 20, memory_mb << 20))

    def confine(self, readable: list[str], listable: list[str], writable: list[str]) -> None:
        if version := self._settings["landlock"]:
            libraries = self._settings["libraries"]
            allowed_files = [(path, READ | EXECUTE) for path in (*libraries, *readable)]
            allowed_files += [(path, LIST) for path in (*self._settings["listable"], *listable)]
            allowed_files += [(path, EVERYTHING) for path in writable]
            samples = [*self._settings["samples"], *sample_files(readable)]
            kernel.forbid_new_privileges()
            Landlock(version, allowed_files).apply()
            prove_readable(samples)

    def can_fork(self) -> bool:
        # Copies would share an open file's position, and would each lack the other threads.
        alone = threading.active_count() == 1
        return self._forks and alone and _open_descriptors() <= self._open_at_start

    def serve_copies(self, work: Callable[[Line], None]) -> None:
        def be_copy(descriptor: int) -> None:
            kernel.die_with_parent()
            work(SocketLine(socket.socket(fileno=descriptor)))

        forking.serve(self._own, be_copy)

    def serve_once(self, work: Callable[[Line], None]) -> None:
        work(self.line)


def serve_template() -> NoReturn:
    """Import the libraries once, and fork a checker on request. No author's code runs here."""
    control = socket.socket(fileno=os.dup(0))
    settings = _read_input()
    work = _prepare(settings)

    def be_checker(descriptor: int) -> None:
        _silence()
        work(NativeHost(socket.socket(fileno=descriptor), settings, forks=True))

    try:
        forking.serve(control, be_checker)
    finally:
        scratch.remove(settings["root"])
    os._exit(0)


def serve_once() -> NoReturn:
    """Be one checker, on a system without fork."""
    settings, handle = _read_input(), _read_input()
    if sys.platform == "win32":
        own = socket.fromshare(bytes.fromhex(handle))
    else:
        own = socket.socket(fileno=handle)
    work = _prepare(settings)
    os.write(1, b".")
    _silence()
    try:
        work(NativeHost(own, settings, forks=False))
    finally:
        os._exit(0)


def _read_input() -> Any:
    [size] = wire.HEADER.unpack(sys.stdin.buffer.read(wire.HEADER.size))
    return wire.unpack(sys.stdin.buffer.read(size))[0]


def _prepare(settings: dict[str, Any]) -> Callable[[NativeHost], None]:
    """Import what checkers need, and return the function that each of them runs."""
    site.setquit()
    for folder in [entry for entry in sys.path if entry.endswith("-packages")]:
        site.addsitedir(folder)  # an author may use a package that is installed as editable
    os.environ["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), os.defpath])
    module, _, function = settings["entry"].partition(":")
    work: Callable[[NativeHost], None] = getattr(import_module(module), function)
    for name in settings["modules"]:
        import_module(name)
    gc.enable()  # it was off for the imports
    sys.dont_write_bytecode = True
    return work


def _silence() -> None:
    """Point the standard streams at the null device.

    An author's `print` and `input` must neither fail nor reach the grader's own streams.
    """
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nothing, descriptor)
    os.close(nothing)


def _open_descriptors() -> set[int]:
    """Return the open descriptors, apart from devices such as /dev/null, which hold no state."""
    found = set()
    for descriptor in _LOW_DESCRIPTORS:
        with suppress(OSError):
            if not stat.S_ISCHR(os.fstat(descriptor).st_mode):
                found.add(descriptor)
    return found
