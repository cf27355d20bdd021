"""Run every attempt under several policies, and print those that worked. Any user may run it."""

import json
import os
import re
import socket
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from grader.sandbox.children import Children
from grader.sandbox.faults import Fault
from grader.sandbox.launchers.native.children import ForkLauncher
from grader.sandbox.launchers.native.policy import choose_policy
from grader.sandbox.session import Session
from grader.sandbox.student_code import StudentCode

SOURCE = Path(__file__).with_name("attempts.py").read_text()
NAMES = re.findall(r"^def (\w+)", SOURCE, re.M)


def worked(launcher, targets):
    """The names of the attempts that got to their end. It closes the launcher."""
    names = []
    program = StudentCode("attempts", {"attempts.py": SOURCE.encode()}, seconds=20, functions=NAMES)
    # In WebAssembly, the function or the module that an attempt needs may not be there at all.
    absent = (AttributeError, NameError) if "wasm" in launcher.protections else ()
    for name in NAMES:
        Path(targets["outside"]).unlink(missing_ok=True)
        with Session(Children(launcher, program), program) as session:
            try:
                session.look_up(name)(targets)
                names.append(name)
            except (OSError, Fault, *absent):
                pass
    launcher.close()
    return names


@contextmanager
def targets_in(folder):
    """Files, sockets and a process, made for the attempts."""
    for name in ("hidden", "open"):
        (folder / name).mkdir()
    (folder / "open").chmod(0o777)
    files = {"secret": "hidden/answers", "readable": "readable", "closed": "closed"}
    targets = {key: str(folder / name) for key, name in files.items()}
    for key, path in targets.items():
        Path(path).touch(0 if key == "closed" else 0o644)
    waiting = [sys.executable, "-c", "import os; os.read(0, 1)"]
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as unix,
        subprocess.Popen(waiting, stdin=subprocess.PIPE) as bystander,
    ):
        udp.bind(("127.0.0.1", 0))
        unix.bind(str(folder / "socket"))
        yield targets | {
            "tcp": tcp.getsockname()[1],
            "udp": udp.getsockname()[1],
            "unix": unix.getsockname(),
            "bystander": bystander.pid,
            "outside": str(folder / "open/file"),
        }


def main(folder):
    with targets_in(folder) as targets:
        full = choose_policy([folder / "hidden"])
        full = replace(full, readable=[*full.readable, targets["readable"], targets["closed"]])
        bare = replace(full, landlock=0, seccomp=False, user=None, unprivileged=False, limits=False)
        policies = {"all": full, "none": bare}
        for guard in ("landlock", "seccomp", "user", "unprivileged", "limits"):
            policies[guard] = replace(bare, **{guard: getattr(full, guard)})
        results = {name: worked(ForkLauncher(each), targets) for name, each in policies.items()}
    print(json.dumps({"root": os.geteuid() == 0, "names": NAMES, **results}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
