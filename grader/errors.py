"""Faults that are not the student's. Each has its own status and exit code, and never a score."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

T = TypeVar("T")

OTHER_ROUTES = (
    "Grade it on Linux, in WSL2 or in Docker. Code that you trust can also be graded here, "
    "unconfined: with GRADE_LAUNCHER=native and, for a class, with --allow-unconfined."
)


class GradeError(Exception):
    """Nothing could be graded. The message is for a person, and names the remedy."""

    status = "grader_error"
    exit_code = 3


class GraderError(GradeError):
    """The grader or the machine failed."""


class MachineError(GraderError):
    """The machine failed in a way that may pass, such as a kill or a full disk. Try again."""


class NotRun(GradeError):
    """The sandbox lacks something that this needs, which is nobody's fault."""

    status = "not_run"


class ExerciseError(GradeError):
    """The exercise is broken, and its author has to mend it."""

    status = "exercise_error"
    exit_code = 2


class UsageError(GradeError):
    """The command was given something that it can't use."""

    status = "usage_error"
    exit_code = 2


def missing_feature_error(feature: str) -> NotRun:
    """Return the error for work that may have failed for want of a feature.

    Name only the first that was missed, or the choice of them could spell out a hidden input.
    """
    reason = f"Python in WebAssembly lacks {feature}"
    return NotRun(f"This was not graded, because {reason}. {OTHER_ROUTES}")


def how_to_install(extra: str) -> str:
    """Return the sentence that ends every message about a missing extra.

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
    """Return the command that adds a package to grade's environment, which `pip` may miss."""
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    if os.path.exists(os.path.join(sys.prefix, "pipx_metadata.json")):
        return f"pipx inject {os.path.basename(sys.prefix)}"
    if installer.strip() == "uv":
        return f"uv pip install --python {python}"
    return f"{python} -m pip install"


def retry_once(attempt: Callable[[], T], may_be_spoilt: Callable[[T], bool]) -> T:
    """Make an attempt, and one more if the machine failed or may have spoilt the result."""
    with suppress(MachineError):
        result = attempt()
        if not may_be_spoilt(result):
            return result
    return attempt()
