"""Trying each protection for real, with a harmless program aimed only at things made for it."""

import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grader.engine.grader import Grader
from grader.sandbox.channel import Fault
from grader.sandbox.launchers.native import Launcher, make_launcher
from grader.sandbox.launchers.policy import Policy, choose_policy
from grader.sandbox.program import Program
from grader.sandbox.session import Session

_PROBE = b"""
import os, socket, subprocess, sys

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
    __import__("time").sleep(0.5)
def spin():
    while True: pass
def fill():
    for number in range(40):
        with open(str(number), "wb") as file: file.write(bytes(4 << 20))
    __import__("time").sleep(0.5)
"""
_FILES = (
    "Use Linux 5.13 or later with Landlock on (`lsm=landlock,...` at boot), as in Ubuntu 22.04 or "
    "WSL2. Or grade as root, with a Python that other users can read."
)
_CALLS = "Use Linux on x86-64 or arm64, with seccomp. On macOS or Windows, use a Linux VM or WSL2."
_BUG = "This should hold on every system. Please report it."


@dataclass(frozen=True)
class Finding:
    protection: str
    holds: bool
    remedy: str


def examine(policy: Policy | None = None) -> tuple[list[Finding], list[str]]:
    """What holds on this machine, and the names of the active layers."""
    with tempfile.TemporaryDirectory() as name:
        secret, open_folder = Path(name, "secret"), Path(name, "open")
        for folder, mode in ((Path(name), 0o755), (secret, 0o755), (open_folder, 0o777)):
            folder.mkdir(exist_ok=True)
            folder.chmod(mode)
        (secret / "answers").touch()
        launcher = make_launcher(policy or choose_policy([secret]))
        try:
            return list(_findings(launcher, secret, open_folder)), launcher.policy.protections
        finally:
            launcher.close()


def exposed_secrets(grader: Grader) -> list[Path]:
    """Those of a grader's secrets from which student code can read a file."""
    return [
        secret
        for secret in grader.secrets
        if (file := next((p for p in _within(secret) if p.is_file()), None))
        and _succeeds(grader.launcher, "read", str(file.resolve()))
    ]


def _within(path: Path) -> Iterator[Path]:
    yield path
    yield from path.rglob("*")


def _findings(launcher: Launcher, secret: Path, open_folder: Path) -> Iterator[Finding]:
    bystander = subprocess.Popen([sys.executable, "-S", "-c", "input()"], stdin=subprocess.PIPE)
    try:
        with socket.create_server(("127.0.0.1", 0)) as listener:
            attempts = [
                ("Hidden tests can't be read", _FILES, "read", str(secret / "answers")),
                ("No writing outside the scratch folder", _FILES, "write", str(open_folder / "x")),
                ("No changing the modes of files", _CALLS, "change_mode", str(secret / "answers")),
                ("No network", _CALLS, "connect", listener.getsockname()[1]),
                ("No new processes", _CALLS, "start_process"),
                ("No reading others' environments", _FILES, "read_environment", bystander.pid),
                ("No signals to other processes", _CALLS, "signal", bystander.pid),
                ("Time is limited", _BUG, "spin"),
                ("Memory is limited", _BUG, "allocate"),
                ("The scratch folder is bounded", _BUG, "fill"),
            ]
            for protection, remedy, *attempt in attempts:
                yield Finding(str(protection), not _succeeds(launcher, *attempt), str(remedy))
    finally:
        bystander.kill()
        bystander.communicate()


def _succeeds(launcher: Launcher, function: Any, *args: Any) -> bool:
    seconds = 0.1 if function == "spin" else 5
    program = Program("probe", {"probe.py": _PROBE}, seconds=seconds, memory_mb=128)
    with Session(launcher, program) as session:
        try:
            session.look_up(function)(*args)
        except (OSError, Fault):
            return False
    return True
