"""Imports run one way."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "grader"

# No row imports from a later one, and nothing imports from beside it.
ROWS = [
    ["errors"],
    ["pysource", "storage", "text", "tables"],
    ["values", "notebook"],
    ["exercise", "sandbox"],
    ["submission"],
    ["checks"],
    ["course", "report"],
    ["engine", "lessons"],
    ["local"],
    ["workers"],
    ["authoring", "classroom", "student", "distribution", "live", "site", "doctor"],
    ["cli", "pytest_plugin"],
    ["__init__", "__main__"],
]
ROW_OF = {name: number for number, row in enumerate(ROWS) for name in row}


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.module:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_each_part_imports_only_from_earlier_rows():
    upwards = []
    for path in PACKAGE.rglob("*.py"):
        part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        others = {name.split(".")[1] for name in imports_of(path) if name.startswith("grader.")}
        upwards += [
            (path.name, other) for other in others - {part} if ROW_OF[other] >= ROW_OF[part]
        ]
    assert upwards == []


def test_nothing_outside_a_child_imports_its_code():
    outside = [
        path for path in PACKAGE.rglob("*.py") if "child" not in path.relative_to(PACKAGE).parts
    ]
    imported = [name for path in outside for name in imports_of(path)]
    assert [name for name in imported if name.startswith("grader.sandbox.child.")] == []


@pytest.mark.parametrize("code", ["from grader import check", "import grader.engine.grader"])
def test_the_engine_needs_nothing_of_the_system(code):
    absent = ["ctypes", "psutil", "socket", "subprocess", "hypothesis", "pytest", "rich"]
    without = f"import sys; sys.modules.update(dict.fromkeys({absent}))"
    subprocess.run([sys.executable, "-c", f"{without}; {code}"], check=True)
