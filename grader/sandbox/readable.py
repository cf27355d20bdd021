"""Proving that a confined process can read what it was granted. If not, right answers would fail.

The kernel accepts a grant on any folder, but doesn't honour it on some that another system shares.
"""

import os
from collections.abc import Iterable

from grader.errors import MachineError


def sample_files(paths: Iterable[str]) -> list[str]:
    """One file from each of these files and folders that has any. Ask before confining."""
    return [file for path in paths if (file := _sample(path))]


def _sample(path: str) -> str | None:
    inside = (os.path.join(parent, name) for parent, _, names in os.walk(path) for name in names)
    for file in inside if os.path.isdir(path) else [path]:
        # A link may lead out of the grant.
        if os.path.isfile(file) and not os.path.islink(file) and os.access(file, os.R_OK):
            return file
    return None


def prove_readable(paths: Iterable[str]) -> None:
    """Raises a MachineError unless each file can be opened, and each folder listed."""
    for path in paths:
        try:
            if os.path.isdir(path):
                os.scandir(path).close()
            else:
                os.close(os.open(path, os.O_RDONLY))
        except FileNotFoundError:
            continue  # a package was removed while `grade watch` ran
        except PermissionError:
            raise MachineError(cannot_read(path)) from None


def cannot_read(path: str) -> str:
    """What to tell whoever runs the machine."""
    return (
        f"Confined code can't read {path}, which it needs. Python, its packages, the course and "
        "TMPDIR must be on Linux's own disk: not under /mnt/c in WSL2, nor in a bind mount of "
        "Docker Desktop. A package must be readable by all users, and not a link to elsewhere."
    )
