"""Proving that a confined process can read its allowed files. If not, right answers would fail.

The kernel accepts a rule for any folder, but doesn't honour it on some that another system shares.
"""

import os
from collections.abc import Iterable

from grader.errors import MachineError


def sample_files(paths: Iterable[str]) -> list[str]:
    """Return one file from each of these files and folders. Call it before confining."""
    return [file for path in paths if (file := _sample(path))]


def _sample(path: str) -> str | None:
    inside = (os.path.join(parent, name) for parent, _, names in os.walk(path) for name in names)
    for file in inside if os.path.isdir(path) else [path]:
        # A link may lead out of the allowed folder.
        if os.path.isfile(file) and not os.path.islink(file) and os.access(file, os.R_OK):
            return file
    return None


def prove_readable(paths: Iterable[str]) -> None:
    """Raise a MachineError unless each file can be opened, and each folder listed."""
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
    """Return the message for whoever runs the machine, when a needed file can't be read."""
    return (
        f"Confined code can't read {path}, which it needs. Python, its packages, the course and "
        "TMPDIR must be on Linux's own disk: not under /mnt/c in WSL2, nor in a bind mount of "
        "Docker Desktop. A package must be readable by all users, and not a link to elsewhere."
    )
