"""Checkers that are processes of this machine: forked from a warm template, or started anew."""

import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from grader.errors import MachineError
from grader.sandbox import scratch
from grader.sandbox.launchers import CheckerProcess, Line, Process
from grader.sandbox.launchers.native.forking import ForkClient, ServerGone
from grader.sandbox.launchers.native.policy import Policy
from grader.sandbox.launchers.native.processes import (
    PACKAGE,
    ForkServer,
    LocalProcess,
    failure_of,
    fork_process,
    own_subprocess,
    start_interpreter,
)
from grader.sandbox.launchers.native.sockets import SocketLine
from grader.values import wire

_HOST = "grader.sandbox.launchers.native.checker_host"
# A property may run one of the system's programs, which is then confined as its checker is.
_PROGRAMS = ["/bin", "/usr/bin", "/usr/local/bin"]


class NativeChecker:
    """One checker's process, with the engine's line to it."""

    def __init__(self, process: Process, own: socket.socket, pid: int) -> None:
        self.process = process
        self.line: Line = SocketLine(own, pid)
        self._client = ForkClient(own)  # once it has loaded, the line serves forks

    def share_core(self, child: Process) -> None:
        if isinstance(self.process, LocalProcess) and isinstance(child, LocalProcess):
            self.process.share_core(child)

    def fork(self) -> CheckerProcess:
        own, far = socket.socketpair()
        try:
            with far:
                copy = fork_process(self._client, far)
        except ServerGone:
            own.close()
            raise MachineError("The process that runs the checks was ended.") from None
        return NativeChecker(copy, own, copy.pid)

    def close(self) -> None:
        self.line.close()
        with suppress(MachineError):
            self.process.end(wait=True)  # or ending its parent next would leave it unreaped


class NativeCheckers:
    """The launcher of native checkers. It starts no process until one is needed.

    `entry` names the `module:function` that each checker runs, on a CheckerHost.
    """

    def __init__(self, policy: Policy, entry: str, forks: bool) -> None:
        self._policy, self._entry, self._forks = policy, entry, forks
        self._template: ForkServer | None = None

    @cached_property
    def root(self) -> str:
        return os.path.realpath(tempfile.mkdtemp(prefix="grade-"))

    @cached_property
    def libraries(self) -> list[str]:
        python = [os.path.join(prefix, "bin") for prefix in (sys.prefix, sys.base_prefix)]
        python.append(os.path.join(sys.prefix, "pyvenv.cfg"))
        others = map(os.path.realpath, (str(PACKAGE), *python, *_PROGRAMS))
        return [*self._policy.readable, *others]

    def warm_up(self, modules: Sequence[str]) -> None:
        if self._forks and self._template is None:
            self._template = ForkServer(f"{_HOST}:serve_template", self._settings(modules))
            self._template.start()

    def start(self) -> CheckerProcess:
        self.warm_up([])
        own, far = socket.socketpair()
        with far:
            if self._template:
                process = self._template.fork(far)
            else:
                process = own_subprocess(self._start_anew(far))
        return NativeChecker(process, own, process.pid)

    def close(self) -> None:
        if self._template:
            self._template.close()
        if "root" in vars(self):
            scratch.remove(self.root)

    def _settings(self, modules: Sequence[str]) -> bytes:
        settings = {
            "entry": self._entry,
            "modules": modules,
            "root": self.root,
            "landlock": self._policy.landlock,
            "libraries": self.libraries,
            "listable": self._policy.listable,
            "samples": self._policy.samples,
        }
        return wire.pack(settings)

    def _start_anew(self, far: socket.socket) -> "subprocess.Popen[bytes]":
        """Start a checker as a new interpreter, and hand it its end of the line."""
        streams: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        if sys.platform != "win32":
            streams["pass_fds"] = [far.fileno()]
        checker: Any = start_interpreter(f"{_HOST}:serve_once", **streams)
        if sys.platform == "win32":
            handle = far.share(checker.pid).hex()
        else:
            handle = far.fileno()
        with suppress(BrokenPipeError), checker.stdin:
            checker.stdin.write(self._settings([]) + wire.pack(handle))
        with checker.stdout:
            if not checker.stdout.read(1):  # which says that it has the socket
                raise failure_of(checker)
        checker.stderr.close()
        return checker  # type: ignore[no-any-return]
