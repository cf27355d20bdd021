"""Applying a policy's limits and guards to this process, before it loads any student code."""

import math
import os
import sys
from collections.abc import Sequence
from contextlib import suppress

from grader.sandbox import kernel, scratch
from grader.sandbox.child.confine import own_files
from grader.sandbox.kernel.landlock import LIST, READ, WRITE, Landlock
from grader.sandbox.kernel.seccomp import Seccomp
from grader.sandbox.readable import prove_readable, sample_files

if sys.platform != "win32" and sys.platform != "emscripten" and sys.platform != "wasi":
    import resource
if sys.platform == "linux":
    from grader.sandbox.child.confine import account, refusals, threads


class Confinement:
    """A policy, made ready once so that applying it in each child is quick."""

    def __init__(
        self,
        landlock: int,
        seccomp: bool,
        user: int | None,
        unprivileged: bool,
        limits: bool,
        readable: list[str],
        listable: list[str],
        samples: Sequence[str] = (),
    ) -> None:
        allowed_files = [(path, READ) for path in readable] + [(path, LIST) for path in listable]
        self._landlock = Landlock(landlock, allowed_files) if landlock else None
        self._seccomp = Seccomp() if seccomp else None
        self._user, self._unprivileged, self._limits = user, unprivileged, limits
        self._samples = samples
        # The standard library is adapted here, before the fork, where it costs once.
        if sys.platform == "linux":
            account.install()
            threads.fit_stacks()
            if seccomp:
                threads.keep_locks_in_process()
                own_files.install()
                refusals.install()

    def apply(self, folder: str, cpu_seconds: float, memory_mb: int) -> bool:
        """Confine this process to its folder, and return whether the system took the limits.

        Any other failure is raised.
        """
        move_into(folder)
        own_samples = sample_files([folder]) if self._landlock else []
        limited = self._limits and _set_limits(cpu_seconds, memory_mb)
        if self._user is not None:
            for parent, _, names in os.walk(folder):
                for name in (".", *names):
                    os.chown(os.path.join(parent, name), self._user, self._user)
            os.setgroups([])
            os.setgid(self._user)
            os.setuid(self._user)
        kernel.die_with_parent()  # after the change of user, which would undo it
        if self._landlock or self._seccomp:
            kernel.forbid_new_privileges()
        if self._landlock:
            self._landlock.apply((folder, READ | WRITE))
        if self._unprivileged:
            kernel.drop_capabilities()
        if self._seccomp:
            self._seccomp.apply()
        prove_readable([*self._samples, *own_samples])
        return limited

    def apply_to_server(self, home: str, memory_mb: int) -> None:
        """Give a server a child's memory and files, but with all the scratch folders.

        Libraries that it imports then find what they would in a child.
        """
        assert self._landlock and sys.platform == "linux"
        move_into(home)
        resource.setrlimit(resource.RLIMIT_AS, (memory_mb << 20, memory_mb << 20))
        kernel.die_with_parent()
        kernel.forbid_new_privileges()
        self._landlock.apply((os.path.dirname(home), READ | WRITE))
        if self._unprivileged:
            kernel.drop_capabilities()


def move_into(folder: str) -> None:
    """Make the scratch folder the working folder, the home and the place for temporary files."""
    os.chdir(folder)
    own_files.folder = folder
    os.environ.update(dict.fromkeys(("HOME", "TMPDIR", "TEMP"), folder))
    if sys.platform == "win32":
        os.environ["USERPROFILE"] = folder


def _set_limits(cpu_seconds: float, memory_mb: int) -> bool:
    if sys.platform == "win32":
        return False
    taken = 0
    limits = {
        resource.RLIMIT_AS: memory_mb << 20,
        resource.RLIMIT_CPU: math.ceil(cpu_seconds) + 2,  # in case the grader isn't watching
        resource.RLIMIT_FSIZE: scratch.MAX_FILE_BYTES,
        resource.RLIMIT_NOFILE: 64,
        resource.RLIMIT_CORE: 0,
    }
    for kind, limit in limits.items():
        with suppress(ValueError, OSError):
            # With a second's grace it ends by SIGXCPU, and not by SIGKILL as if from outside.
            resource.setrlimit(kind, (limit, limit + (kind == resource.RLIMIT_CPU)))
            taken += 1
    return taken == len(limits)
