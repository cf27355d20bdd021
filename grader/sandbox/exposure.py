"""Finding out what a student's code could do here, by trying it in a child."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

from grader.errors import GraderError
from grader.sandbox.children import Children
from grader.sandbox.faults import Fault
from grader.sandbox.launchers import Launcher
from grader.sandbox.session import Session
from grader.sandbox.student_code import StudentCode

_READ = b"def attempt(path): open(path, 'rb').close()"


def succeeds(
    launcher: Launcher, source: bytes, *args: Any, stopped_as: str | None = None, seconds: float = 5
) -> bool:
    """Run the source's `attempt` in a child, and return whether it got through.

    It did not if it raised an OSError, or was `stopped_as` that verdict. Any other fault proves
    nothing, so it is an error.
    """
    student_code = StudentCode("attempt", {"attempt.py": source}, seconds=seconds, memory_mb=128)
    with Session(Children(launcher, student_code), student_code) as session:
        try:
            session.look_up("attempt")(*args)
        except OSError:
            return False
        except Fault as fault:
            if fault.verdict != stopped_as:
                raise GraderError(f"A trial of the sandbox broke off: {fault.message}") from None
            return False
    return True


def exposed_secrets(launcher: Launcher, secrets: Iterable[Path]) -> list[Path]:
    """Return those of the secret files and folders that student code can read from."""
    exposed = []
    for secret in secrets:
        file = next(filter(Path.is_file, chain([secret], secret.rglob("*"))), None)
        if file and succeeds(launcher, _READ, str(file.resolve())):
            exposed.append(secret)
    return exposed
