"""Starting a clean interpreter, keeping one warm to be forked, and measuring a process."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Lock
from typing import Any

from grader.errors import MachineError
from grader.sandbox.launchers import Usage
from grader.sandbox.launchers.native.forking import ForkClient, ServerGone, kill_group
from grader.sandbox.launchers.native.policy import library_path

PACKAGE = Path(__file__).parents[3]

_START = """\
import gc, os, sys
gc.disable()
os.umask(0o022)
module, function = sys.argv[1].split(":")
sys.path[:] = sys.argv[2:]
main = getattr(__import__(module, fromlist=[function]), function)
del sys.path[-1], sys.argv[1:]
main()
"""
_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "PATH": os.defpath,
    "MPLBACKEND": "agg",  # there is no screen
    **dict.fromkeys(("USER", "LOGNAME"), "student"),
    # Each BLAS thread and each malloc arena would take tens of megabytes of the memory limit.
    **{f"{library}_NUM_THREADS": "1" for library in ("OPENBLAS", "OMP", "MKL")},
    "MALLOC_ARENA_MAX": "1",
}
_NEEDED_TO_START = "LD_LIBRARY_PATH", "SYSTEMROOT"
_EXITING = 4  # among the flags in /proc/PID/stat


def clean_environment() -> dict[str, str]:
    """Return the variables with which a student's or an author's code starts."""
    return _ENVIRONMENT | {
        name: os.environ[name] for name in _NEEDED_TO_START if name in os.environ
    }


def start_interpreter(entry: str, **streams: Any) -> "subprocess.Popen[bytes]":
    """Run `module:function` with nothing of our environment, and no checkout on its path."""
    # On Windows a virtual environment's python.exe only starts the real one, under another id.
    python = vars(sys)["_base_executable"] if sys.platform == "win32" else sys.executable
    try:
        return subprocess.Popen(
            [python, "-S", "-c", _START, entry, *library_path(), str(PACKAGE.parent)],
            env=clean_environment(),
            start_new_session=True,  # Ctrl-C is for the grader, which then ends the rest
            **streams,
        )
    except OSError as error:
        raise MachineError(f"The sandbox could not start: {error}") from error


def failure_of(interpreter: "subprocess.Popen[bytes]") -> MachineError:
    """End an interpreter that has stopped answering, and return an error that quotes its stderr."""
    interpreter.kill()
    interpreter.wait()
    said = ""
    if interpreter.stderr:
        with interpreter.stderr:
            said = interpreter.stderr.read().decode(errors="replace")
    return MachineError(f"The sandbox stopped working. {said[-500:]}".strip())


class LocalProcess:
    """A process of this machine.

    `end` kills it, and returns its exit code if told to wait.
    """

    def __init__(self, pid: int, end: Callable[[bool], int]) -> None:
        self.pid, self._end = pid, end

    def cpu_seconds(self) -> float:
        if sys.platform != "linux":
            return _portable_usage(self.pid).cpu_seconds
        try:
            return time.clock_gettime(~self.pid << 3 | 2)  # as clock_getcpuclockid(3) names it
        except OSError:
            return 0

    def usage(self) -> Usage:
        if sys.platform != "linux":
            return _portable_usage(self.pid)
        try:
            return _linux_usage(self.pid, self.cpu_seconds())
        except OSError:
            return Usage(cpu_seconds=0)

    def share_core(self, other: "LocalProcess") -> None:
        """Keep both processes on the core that the system has chosen for this one.

        Waking another core for each message between them takes longer than most calls do.
        """
        if sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1:
            with suppress(OSError):
                core = int(_stat_fields(f"/proc/{self.pid}")[36])
                for process in (self, other):
                    os.sched_setaffinity(process.pid, [core])

    def end(self, wait: bool = False) -> int:
        return self._end(wait)


def own_subprocess(interpreter: "subprocess.Popen[bytes]") -> LocalProcess:
    """Wrap an interpreter that we started ourselves, so that ending it ends its whole group."""

    def end(wait: bool) -> int:
        if interpreter.returncode is None:
            kill_group(interpreter.pid)
        interpreter.kill()
        return interpreter.wait()

    return LocalProcess(interpreter.pid, end)


def _linux_usage(pid: int, cpu_seconds: float) -> Usage:
    main = _stat_fields(f"/proc/{pid}")
    threads = [f"/proc/{pid}/task/{name}" for name in os.listdir(f"/proc/{pid}/task")]
    states, queued_ns = set(), 0
    for thread in threads:
        with suppress(OSError, IndexError):  # it has ended, or the kernel keeps no such figure
            states.add(_stat_fields(thread)[0])
            queued_ns += int(_fields(f"{thread}/schedstat")[1])
    if b"T" in states:
        os.kill(pid, signal.SIGCONT)
    return Usage(
        cpu_seconds=cpu_seconds,
        queued_seconds=queued_ns / 1e9,
        runnable=b"R" in states,
        exiting=main[0] == b"Z" or bool(int(main[6]) & _EXITING),
        threads=len(threads) - 1,  # those that it has started
        resident_mb=int(main[21]) * os.sysconf("SC_PAGE_SIZE") >> 20,
        deleted_bytes=_deleted_bytes(pid),
    )


def _stat_fields(folder: str) -> Sequence[bytes]:
    """Return the fields of /proc/PID/stat after the name, which may hold spaces and brackets."""
    with open(f"{folder}/stat", "rb", buffering=0) as file:
        return file.read().rpartition(b")")[2].split()


def _fields(path: str) -> Sequence[bytes]:
    with open(path, "rb", buffering=0) as file:
        return file.read().split()


def _deleted_bytes(pid: int) -> int:
    size = 0
    with suppress(OSError), os.scandir(f"/proc/{pid}/fd") as descriptors:
        for descriptor in descriptors:
            with suppress(OSError):
                status = os.stat(descriptor)
                size += 0 if status.st_nlink else status.st_size
    return size


def _portable_usage(pid: int) -> Usage:
    import psutil

    try:
        process = psutil.Process(pid)
        if process.status() == psutil.STATUS_STOPPED:
            process.resume()
        cpu_seconds = sum(process.cpu_times()[:2])
        return Usage(cpu_seconds, resident_mb=process.memory_info().rss >> 20)
    except psutil.Error:
        return Usage(cpu_seconds=0)


_Spawned = tuple["subprocess.Popen[bytes]", socket.socket]
_started_early: dict[str, _Spawned] = {}


def start_early(entry: str) -> None:
    """Start the interpreter of the next ForkServer with this entry, before its settings are known.

    It does its imports while we do ours. If it is never needed, it ends when we do.
    """
    if hasattr(os, "fork"):
        with suppress(MachineError):
            _started_early[entry] = _spawn(entry)


def _spawn(entry: str) -> _Spawned:
    control, far = socket.socketpair()
    with far:
        streams = {"stdin": far, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
        return start_interpreter(entry, **streams), control


class ForkServer:
    """An interpreter that is kept warm to be forked, and is started again if it is killed.

    It runs `entry`, which reads `settings` from its standard input and then serves forks there.
    """

    def __init__(self, entry: str, settings: bytes) -> None:
        self._entry, self._settings = entry, settings
        self._running: tuple[subprocess.Popen[bytes], ForkClient] | None = None
        self._starting = Lock()

    def start(self) -> "tuple[subprocess.Popen[bytes], ForkClient]":
        """Start the interpreter unless it is running, without waiting for it to be ready."""
        if self._running is None:
            early = _started_early.pop(self._entry, None)
            interpreter, control = early or _spawn(self._entry)
            self._running = interpreter, ForkClient(control)
            with suppress(ConnectionError):
                control.sendall(self._settings)
        return self._running

    def fork(self, *sockets: socket.socket) -> LocalProcess:
        """Return a new copy of the interpreter, which has been given these sockets."""
        with self._starting:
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
    """Ask a fork server for a copy that has these sockets. Raises ServerGone."""
    pid = client.fork(*sockets)
    return LocalProcess(pid, partial(_end, client, pid))


def _end(client: ForkClient, pid: int, wait: bool) -> int:
    try:
        return client.end(pid, wait)
    except ServerGone:
        raise MachineError("The sandbox stopped working.") from None
