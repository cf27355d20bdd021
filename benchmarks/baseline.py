"""What grade is measured against: plain pytest running the same checks, in the same process.

The baseline is given every fair advantage: no plugins, no cache, cached bytecode, and cases that
are Python literals already.
"""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median

from grader.course import load_exercise

os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or both sides would time the compiler

ROOT = Path(__file__).parents[1]
GRADE = str(Path(sys.executable).with_name("grade"))

_CONFTEST = """\
import os, sys, types
import pytest
import provided

# The properties import `check`; the real one would charge the baseline for importing the grader.
sys.modules["grader"] = types.SimpleNamespace(check=lambda **options: lambda test: test)
if {properties}:
    from hypothesis import settings
    settings.register_profile("plain", database=None, deadline=None)
    settings.load_profile("plain")

PROVIDED = {{name: value for name, value in vars(provided).items() if not name.startswith("_")}}
MODULES = []

def load(path):
    module = types.ModuleType("solution")
    code = compile(open(path, "rb").read(), path, "exec")

    def provide(**replacements):
        # Run the file again: a right answer may have cached the judge, or bound it as a default.
        names = PROVIDED | replacements
        vars(provided).update(names)
        vars(module).update(names)
        exec(code, vars(module))
        vars(module).update(names, replaced=bool(replacements))

    module.provide = provide
    provide()
    MODULES.append(module)
    return module

@pytest.fixture(scope="session")
def solution():
    return load(os.environ["SUBMISSION"])

@pytest.fixture(scope="session")
def reference():
    return load({reference!r})

def pytest_runtest_call(item):
    if hasattr(item.obj, "hypothesis"):
        import functools
        inner = item.obj.hypothesis.inner_test

        @functools.wraps(inner)
        def example(*args, **kwargs):
            for module in MODULES:
                if module.replaced:
                    module.provide()
            inner(*args, **kwargs)

        item.obj.hypothesis.inner_test = example
"""
_CASES = """\
import pytest

@pytest.mark.parametrize("function, args, expected", {cases!r})
def test_case(solution, function, args, expected):
    assert getattr(solution, function)(*args) == pytest.approx(expected)
"""


def copy_exercise(folder: Path, name: str = "judge_trust", properties: int | None = None) -> Path:
    """Make a course of one bundled exercise in `folder`, and return the exercise.

    With a number of `properties`, only that many are kept, from the first visible one on.
    """
    dropped = [] if properties is None else ["properties.py"]
    skipped = shutil.ignore_patterns("__pycache__", *dropped)
    for part in ("exercises", "hidden_tests", "solutions"):
        shutil.copytree(ROOT / part / name, folder / part / name, ignore=skipped)
    if properties:
        file = Path("exercises", name, "properties.py")
        parts = (ROOT / file).read_text("utf-8").split("\n@check(")
        (folder / file).write_text("\n@check(".join(parts[: properties + 1]), "utf-8")
    return folder / "exercises" / name


class Baseline:
    """An exercise's cases and properties as a plain pytest project in `folder`."""

    def __init__(self, exercise_path: Path, folder: Path) -> None:
        exercise, self._folder = load_exercise(exercise_path), folder
        folder.mkdir(parents=True)
        for hidden in (False, True):
            for path in exercise.checks_folder(hidden).glob("*.py"):
                test = f"test_{'hidden' if hidden else 'visible'}_properties.py"
                shutil.copy(path, folder / (test if path.stem == "properties" else path.name))
        properties = any(folder.glob("test_*"))
        conftest = _CONFTEST.format(properties=properties, reference=str(exercise.reference))
        (folder / "conftest.py").write_text(conftest)
        cases = [(case.function, case.args, case.entry.expect) for case in exercise.cases]
        (folder / "test_cases.py").write_text(_CASES.format(cases=cases), encoding="utf-8")
        if self.run(Path(str(exercise.reference))):  # which also writes the bytecode
            raise RuntimeError("the baseline fails the reference")

    def run(self, submission: Path) -> int:
        """Run one pytest process, and return its exit code."""
        return plain_pytest(self._folder, SUBMISSION=str(submission.resolve()))


def plain_pytest(folder: Path, **environment: str) -> int:
    return subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"],
        cwd=folder,
        env={**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", **environment},
        stdout=subprocess.DEVNULL,
    ).returncode


def race(runners: Sequence[Callable[[], object]], rounds: int = 5) -> list[float]:
    """Each runner's median seconds. They take turns, so that a slow spell hits all alike."""
    times: list[list[float]] = [[] for _ in runners]
    for _ in range(rounds):
        for runner, own in zip(runners, times, strict=True):
            began = time.perf_counter()
            runner()
            own.append(time.perf_counter() - began)
    return [median(own) for own in times]
