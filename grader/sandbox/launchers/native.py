"""Starting and ending children: by a fork server, or as subprocesses where there is no fork."""

import os
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

from grader.errors import GraderError
from grader.sandbox import scratch
from grader.sandbox.launchers.policy import Policy, library_path
from grader.values import wire

_START = """\
import gc, sys
gc.disable()
sys.path[:] = sys.argv[2:]
from grader.sandbox.child import server
serve = getattr(server, sys.argv[1])
del sys.path[-1], sys.argv[1:]
serve()
"""
_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    # Each BLAS thread and each malloc arena would take tens of megabytes of the memory limit.
    **{f"{library}_NUM_THREADS": "1" for library in ("OPENBLAS", "OMP", "MKL")},
    "MALLOC_ARENA_MAX": "1",
}


@dataclass(frozen=True)
class Child:
    pid: int
    channel: socket.socket
    output: socket.socket
    cpu_seconds: Callable[[], float]
    end: Callable[[bool], int]  # kills it. If told to wait, it returns the exit code


class Launcher:
    """Starts a new interpreter for each child. It works everywhere, and is slow."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self.limits_held = policy.limits  # until a child says otherwise
        self.root = os.path.realpath(tempfile.mkdtemp(prefix="grade-"))
        if policy.user is not None:
            os.chmod(self.root, 0o711)
        self._settings = wire.pack({"policy": asdict(policy), "root": self.root})

    def start(self) -> Child:
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = _interpreter("serve_once", **pipes, bufsize=0)
        assert process.stdin and process.stdout and process.stderr
        with suppress(BrokenPipeError):
            process.stdin.write(self._settings)
        if process.stdout.read(len(started := wire.pack("started"))) != started:
            raise _failure(process)
        # Windows can't wait on pipes, so threads join them to sockets.
        (channel, far_channel), (output, far_output) = socket.socketpair(), socket.socketpair()
        _pump(far_channel.makefile("rb", 0), process.stdin)
        _pump(process.stdout, far_channel.makefile("wb", 0), far_channel)
        _pump(process.stderr, far_output.makefile("wb", 0), far_output)

        def end(wait: bool) -> int:
            _kill_group(process.pid)
            process.kill()
            return process.wait()

        return Child(process.pid, channel, output, lambda: _portable_cpu(process.pid), end)

    def wait_until_ready(self) -> None:
        """Call this before forking a process that will use the launcher."""

    def close(self) -> None:
        scratch.remove(self.root)


class ForkLauncher(Launcher):
    """Keeps one clean interpreter, which forks a child in about a millisecond."""

    def __init__(self, policy: Policy) -> None:
        super().__init__(policy)
        self._control, far = socket.socketpair()
        with far:
            self._server = _interpreter(
                "serve_forks", stdin=far, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
            )
        self._control.sendall(self._settings)
        self._ready = False  # it starts while the grader does other things

    def start(self) -> Child:
        self.wait_until_ready()
        (channel, far_channel), (output, far_output) = socket.socketpair(), socket.socketpair()
        with far_channel, far_output:
            pid = self._ask(0, far_channel.fileno(), far_output.fileno())
        clock = _linux_cpu if sys.platform == "linux" else _portable_cpu
        return Child(pid, channel, output, lambda: clock(pid), partial(self._end, pid))

    def wait_until_ready(self) -> None:
        self._ready = self._ready or self._answer() == 0

    def close(self) -> None:
        # Not only close: a process forked from ours may hold the socket too.
        with self._control, suppress(OSError):
            self._control.shutdown(socket.SHUT_RDWR)
        self._server.communicate()
        super().close()

    def _end(self, pid: int, wait: bool) -> int:
        if wait:
            return self._ask(pid)
        _kill_group(pid)
        with suppress(OSError):
            self._control.sendall(wire.COMMAND.pack(-pid))
        return 0

    def _ask(self, command: int, *descriptors: int) -> int:
        with suppress(ConnectionError):
            socket.send_fds(self._control, [wire.COMMAND.pack(command)], descriptors)
        return self._answer()

    def _answer(self) -> int:
        with suppress(ConnectionError):
            if answer := self._control.recv(wire.COMMAND.size, socket.MSG_WAITALL):
                return int(wire.COMMAND.unpack(answer)[0])
        raise _failure(self._server)


def make_launcher(policy: Policy) -> Launcher:
    forks = hasattr(os, "fork") and os.environ.get("GRADE_LAUNCHER") != "subprocess"
    try:
        return ForkLauncher(policy) if forks else Launcher(policy)
    except OSError as error:
        raise GraderError(f"The sandbox could not start: {error}") from error


def _interpreter(entry: str, **streams: Any) -> "subprocess.Popen[bytes]":
    kept = {k: os.environ[k] for k in ("LD_LIBRARY_PATH", "SYSTEMROOT") if k in os.environ}
    path = [*library_path(), str(Path(__file__).parents[3])]
    # On Windows a virtual environment's python.exe only starts the real one, under another id.
    python = vars(sys)["_base_executable"] if sys.platform == "win32" else sys.executable
    return subprocess.Popen(
        [python, "-S", "-c", _START, entry, *path],
        env=_ENVIRONMENT | kept,
        start_new_session=True,  # Ctrl-C is for the grader, which then ends the rest
        **streams,
    )


def _kill_group(pid: int) -> None:
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(pid, 9)


def _failure(process: "subprocess.Popen[bytes]") -> GraderError:
    process.kill()
    said = process.stderr.read().decode(errors="replace") if process.stderr else ""
    return GraderError(f"The sandbox stopped working. {said[-500:]}".strip())


def _pump(
    source: IO[bytes] | Any, target: IO[bytes] | Any, end: socket.socket | None = None
) -> None:
    def copy() -> None:
        with suppress(OSError), source, target:
            while chunk := source.read(1 << 16):
                while chunk:
                    chunk = chunk[target.write(chunk) :]
        if end:
            with end, suppress(OSError):
                end.shutdown(socket.SHUT_WR)

    threading.Thread(target=copy, daemon=True).start()


def _linux_cpu(pid: int) -> float:
    from time import clock_gettime

    return clock_gettime(~pid << 3 | 2)  # the clock that clock_getcpuclockid(3) names


def _portable_cpu(pid: int) -> float:
    import psutil

    try:
        return sum(psutil.Process(pid).cpu_times()[:2])
    except psutil.Error:
        return 0.0
