"""A class is graded only where the kernel or WebAssembly keeps students from the secrets."""

import socket
import sys
from pathlib import Path

from grader.classroom.grading.messages import Job
from grader.course import load_exercise
from grader.engine.grader import Grader
from grader.errors import UsageError, how_to_install
from grader.local import open_sandbox, policy_for
from grader.sandbox.exposure import exposed_secrets
from grader.sandbox.launchers import wasm
from grader.sandbox.launchers.native.policy import Policy


def launcher_for(job: Job, policy: Policy) -> str | None:
    """`wasm` where only that can confine students. Otherwise None, for the usual one."""
    is_open = not policy.landlock and policy.user is None
    return wasm.NAME if is_open and wasm.is_installed() and not job.allow_unconfined else None


def announce_launcher(job: Job) -> None:
    """Say if WebAssembly will be used, and build its image now, so that no worker waits for it."""
    policy = policy_for(load_exercise(job.exercise), job.secrets)
    if launcher := launcher_for(job, policy):
        print(
            "This system can't confine students' code, so it runs in WebAssembly, on Python 3.14.",
            file=sys.stderr,
        )
        open_sandbox(policy, launcher).close()


def refuse_exposure(grader: Grader, secrets: list[Path]) -> None:
    """Raises a UsageError if a trial shows that students' code can read one of the secrets."""
    if exposed := exposed_secrets(grader.sandbox.children, secrets):
        remedy = f" WebAssembly can confine it on any system. {how_to_install(wasm.NAME)}"
        raise UsageError(
            f"On {socket.gethostname()}, students' code could read {exposed[0]}. `grade doctor` "
            "says how to mend that. To grade code that you trust, pass --allow-unconfined."
            + ("" if wasm.is_installed() else remedy)
        )
