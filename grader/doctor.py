"""Trying each protection for real, with a harmless program aimed only at things made for it.

A protection holds only if the attempt fails in the sandbox and succeeds in plain Python. One that
fails in both, as reading /proc does where there is none, shows nothing.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from grader.local import open_sandbox
from grader.sandbox.exposure import succeeds
from grader.sandbox.launchers import Launcher
from grader.sandbox.launchers.native.policy import Policy, choose_policy

Guard = Literal["files", "calls", "limits"]  # the part of the confinement that should stop it
Finding = Literal["holds", "missing", "unknown"]

SECRETS = "Hidden tests can't be read"  # the promise without which `grade class` won't go on

_ATTEMPTS = b"""
import os, sys, time

def read(targets): open(targets["secret"], "rb").close()
def write(targets): open(targets["outside"], "w").close()
def signal(targets): os.kill(targets["pid"], 15)

def change_mode(targets):
    os.chmod(targets["secret"], 0o444)
    if os.stat(targets["secret"]).st_mode & 0o200:  # the call may succeed and do nothing
        raise OSError

def connect(targets):
    import socket
    socket.create_connection(("127.0.0.1", targets["port"]), 5).close()

def start_process(targets):
    if not hasattr(os, "fork"):
        import subprocess
        subprocess.run([sys.executable, "-S", "-c", ""])
    elif not os.fork():
        os._exit(0)

def read_key(targets):
    if sys.platform == "linux":
        environment = str(open(f"/proc/{targets['pid']}/environ", "rb").read())
    else:
        psutil = __import__("psutil")
        try:
            environment = psutil.Process(targets["pid"]).environ()
        except psutil.Error:
            environment = ""
    if "GRADE_DOCTOR_KEY" not in environment:
        raise OSError

def spin(targets):
    for _ in range(50_000_000): pass

def allocate(targets):
    kept = b"x" * (256 << 20)
    time.sleep(1)

def fill(targets):
    for number in range(40):
        with open(str(number), "wb") as file: file.write(bytes(4 << 20))
    time.sleep(1)

def attempt(name, targets):
    try:
        globals()[name](targets)
    except (AttributeError, ImportError):  # this Python has no such thing
        raise OSError from None
"""
_IN_PLAIN_PYTHON = b"import json; attempt(*json.loads(sys.argv[1]))"


class _Attack(NamedTuple):
    """One of the functions in _ATTEMPTS, with the promise that its failure shows to hold."""

    promise: str
    guard: Guard
    attempt: str
    stopped_as: str | None = None  # the verdict, where it is not refused but ended
    seconds: float = 5


_ATTACKS = [
    _Attack(SECRETS, "files", "read"),
    _Attack("No writing outside the scratch folder", "files", "write"),
    _Attack("Keys in the grader's environment can't be read", "files", "read_key"),
    _Attack("No changing the modes of files", "calls", "change_mode"),
    _Attack("No network", "calls", "connect"),
    _Attack("No new processes", "calls", "start_process"),
    _Attack("No signals to other processes", "calls", "signal"),
    _Attack("Time is limited", "limits", "spin", "timeout", seconds=0.1),
    _Attack("Memory is limited", "limits", "allocate", "memory"),
    _Attack("The scratch folder is bounded", "limits", "fill", "crashed"),
]


@dataclass(frozen=True)
class Protection:
    """One promise of the sandbox, and whether it was found to hold on this machine."""

    name: str
    guard: Guard
    finding: Finding

    @property
    def holds(self) -> bool:
        return self.finding == "holds"


def examine(
    policy: Policy | None = None, launcher: str | None = None
) -> tuple[list[Protection], list[str]]:
    """Try every protection. Return what was found, and the names of the active layers."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for each, mode in ((folder, 0o755), (folder / "secret", 0o755), (folder / "open", 0o777)):
            each.mkdir(exist_ok=True)
            each.chmod(mode)
        (folder / "secret/answers").touch()
        policy = policy or choose_policy([folder / "secret"])
        with closing(open_sandbox(policy, launcher)) as sandbox:
            found = [
                Protection(attack.promise, attack.guard, _try(attack, sandbox.children, folder))
                for attack in _ATTACKS
            ]
            return found, sandbox.children.protections


def _try(attack: _Attack, launcher: Launcher, folder: Path) -> Finding:
    with _targets(folder) as targets:
        how: dict[str, Any] = {"stopped_as": attack.stopped_as, "seconds": attack.seconds}
        if succeeds(launcher, _ATTEMPTS, attack.attempt, targets, **how):
            return "missing"
        return "holds" if _succeeds_unconfined(attack.attempt, targets, folder) else "unknown"


def _succeeds_unconfined(attempt: str, targets: dict[str, Any], folder: Path) -> bool:
    command = [sys.executable, "-", json.dumps([attempt, targets])]
    source = _ATTEMPTS + _IN_PLAIN_PYTHON
    return subprocess.run(command, input=source, cwd=folder, capture_output=True).returncode == 0


@contextmanager
def _targets(folder: Path) -> Iterator[dict[str, Any]]:
    """Make the things that an attempt aims at: a listening socket, and a bystander process.

    The bystander stands for the grader: it has the same user, and a key in its environment.
    """
    command = [sys.executable, "-S", "-c", "print(flush=True); input()"]
    environment = os.environ | {"GRADE_DOCTOR_KEY": "not a real key"}
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        subprocess.Popen(command, env=environment, **pipes) as bystander,
    ):
        assert bystander.stdout
        bystander.stdout.readline()  # it has started
        try:
            yield {
                "secret": str(folder / "secret/answers"),
                "outside": str(folder / "open/new"),
                "port": listener.getsockname()[1],
                "pid": bystander.pid,
            }
        finally:
            bystander.kill()
