"""Faults that are not the student's. Each has its own status and exit code, and never a score."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar


class GradeError(Exception):
    """Nothing could be graded. The message is for a person, and names the remedy."""

    status = "grader_error"
    exit_code = 3


class GraderError(GradeError):
    """The grader or the machine failed."""


class MachineError(GraderError):
    """The machine failed in a way that may pass, such as a kill or a full disk. Try again."""


class NotRun(GradeError):
    """Python in WebAssembly lacks something that this needs, which is nobody's fault."""

    status = "not_run"


class ExerciseError(GradeError):
    """The exercise is broken, and its author has to mend it."""

    status = "exercise_error"
    exit_code = 2


class UsageError(GradeError):
    """The command was given something that it can't use."""

    status = "usage_error"
    exit_code = 2


def how_to_install(extra: str) -> str:
    """The sentence that ends every message about a missing extra.

    It names the extra's own packages. `gradewell[extra]` would send the installer to the package
    index, where this project is not, and where anyone could take its name.
    """
    from importlib.metadata import distributions

    installed = next(iter(distributions(name="gradewell")), None)
    if installed is None:
        return f'Install the `{extra}` extra. In grade\'s folder, run: pip install ".[{extra}]"'
    lines = [line.partition(";") for line in installed.requires or []]
    packages = [f'"{package}"' for package, _, marker in lines if f"extra == '{extra}'" in marker]
    command = _install_command(installed.read_text("INSTALLER") or "")
    return f"Install the `{extra}` extra: {command} {' '.join(packages)}"


def _install_command(installer: str) -> str:
    """What adds a package to the environment that grade runs in, which a bare `pip` may miss."""
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    if os.path.exists(os.path.join(sys.prefix, "pipx_metadata.json")):
        return f"pipx inject {os.path.basename(sys.prefix)}"
    if installer.strip() == "uv":
        return f"uv pip install --python {python}"
    return f"{python} -m pip install"


T = TypeVar("T")


def retry_once(attempt: Callable[[], T], is_suspect: Callable[[T], bool]) -> T:
    """The first result, unless it is suspect or the machine failed. Then the second, as it is."""
    with suppress(MachineError):
        result = attempt()
        if not is_suspect(result):
            return result
    return attempt()
