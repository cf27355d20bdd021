"""Trying each protection for real, with a harmless program aimed only at things made for it."""

import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grader.local import open_sandbox
from grader.sandbox.launchers.base import Launcher
from grader.sandbox.launchers.policy import Policy, choose_policy
from grader.sandbox.probes import succeeds

_ATTEMPTS = b"""
import os, socket, subprocess, sys, time

def read(path): open(path, "rb").close()
def write(path): open(path, "w").close()
def change_mode(path): os.chmod(path, 0o666)
def connect(port): socket.create_connection(("127.0.0.1", port), 1).close()
def start_process():
    if not hasattr(os, "fork"):
        subprocess.run([sys.executable, "-c", ""])
    elif not os.fork():
        os._exit(0)
def signal(pid): os.kill(pid, 15)
def read_environment(pid): open(f"/proc/{pid}/environ", "rb").read()
def allocate():
    kept = b"x" * (256 << 20)
    time.sleep(0.5)
def spin():
    while True: pass
def fill():
    for number in range(40):
        with open(str(number), "wb") as file: file.write(bytes(4 << 20))
    time.sleep(0.5)
def attempt(name, *args): globals()[name](*args)
"""
_FILES = (
    "Use Linux 5.13 or later with Landlock on (`lsm=landlock,...` at boot), as in Ubuntu 22.04 or "
    "WSL2. Or grade as root, with a Python that other users can read."
)
_CALLS = "Use Linux on x86-64 or arm64, with seccomp. On macOS or Windows, use a Linux VM or WSL2."
_BUG = "This should hold on every system. Please report it."


@dataclass(frozen=True)
class Protection:
    name: str
    holds: bool
    remedy: str


def examine(policy: Policy | None = None) -> tuple[list[Protection], list[str]]:
    """What holds on this machine, and the names of the active layers."""
    with tempfile.TemporaryDirectory() as name:
        secret, open_folder = Path(name, "secret"), Path(name, "open")
        for folder, mode in ((Path(name), 0o755), (secret, 0o755), (open_folder, 0o777)):
            folder.mkdir(exist_ok=True)
            folder.chmod(mode)
        (secret / "answers").touch()
        with closing(open_sandbox(policy or choose_policy([secret]))) as sandbox:
            launcher = sandbox.children
            found = _try_all(launcher, str(secret / "answers"), str(open_folder / "x"))
            return list(found), launcher.protections


def _try_all(launcher: Launcher, secret: str, outside: str) -> Iterator[Protection]:
    def tried(name: str, remedy: str, *attempt: Any, **how: Any) -> Protection:
        return Protection(name, not succeeds(launcher, _ATTEMPTS, *attempt, **how), remedy)

    bystander = subprocess.Popen([sys.executable, "-S", "-c", "input()"], stdin=subprocess.PIPE)
    try:
        yield tried("Hidden tests can't be read", _FILES, "read", secret)
        yield tried("No writing outside the scratch folder", _FILES, "write", outside)
        yield tried("No changing the modes of files", _CALLS, "change_mode", secret)
        with socket.create_server(("127.0.0.1", 0)) as listener:
            yield tried("No network", _CALLS, "connect", listener.getsockname()[1])
        yield tried("No new processes", _CALLS, "start_process")
        yield tried("No reading others' environments", _FILES, "read_environment", bystander.pid)
        yield tried("No signals to other processes", _CALLS, "signal", bystander.pid)
        yield tried("Time is limited", _BUG, "spin", stopped_as="timeout", seconds=0.1)
        yield tried("Memory is limited", _BUG, "allocate", stopped_as="memory")
        yield tried("The scratch folder is bounded", _BUG, "fill", stopped_as="crashed")
    finally:
        bystander.kill()
        bystander.communicate()
