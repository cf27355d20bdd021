"""The source keeps its shape: imports run one way, and the core stays small."""

import ast
import subprocess
import sys
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

from grader.checks.registry import KINDS

PACKAGE = Path(__file__).parents[1] / "grader"
SOURCES = sorted(PACKAGE.rglob("*.py"))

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


def is_for_types(node):
    return isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"


def imports_of(path):
    """What a file imports, but not what it names only for the type checker."""
    tree = ast.parse(path.read_bytes())
    tree.body = [node for node in tree.body if not is_for_types(node)]
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_each_part_imports_only_from_earlier_rows():
    upwards = []
    for path in SOURCES:
        part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        others = {name.split(".")[1] for name in imports_of(path) if name.startswith("grader.")}
        upwards += [
            (path.name, other) for other in others - {part} if ROW_OF[other] >= ROW_OF[part]
        ]
    assert upwards == []


def test_nothing_outside_a_child_imports_its_code():
    outside = [path for path in SOURCES if "child" not in path.relative_to(PACKAGE).parts]
    imported = [name for path in outside for name in imports_of(path)]
    assert [name for name in imported if name.startswith("grader.sandbox.child.")] == []


@pytest.mark.parametrize("code", ["from grader import check", "import grader.engine.grader"])
def test_the_engine_needs_nothing_of_the_system(code):
    absent = ["ctypes", "psutil", "socket", "subprocess", "hypothesis", "pytest", "rich"]
    without = f"import sys; sys.modules.update(dict.fromkeys({absent}))"
    subprocess.run([sys.executable, "-c", f"{without}; {code}"], check=True)


def modules():
    """Each of our modules, with those that it imports when it runs or in a function."""
    paths = {".".join(p.relative_to(PACKAGE.parent).with_suffix("").parts): p for p in SOURCES}
    paths = {name.removesuffix(".__init__"): path for name, path in paths.items()}
    for name, path in paths.items():
        found = {each if each in paths else each.rpartition(".")[0] for each in imports_of(path)}
        yield name, (found & paths.keys()) - {name}


def test_no_imports_run_in_a_circle():
    graph = dict(modules())
    graph["grader"] = set()  # it exports a few names, each imported at its first use
    TopologicalSorter(graph).prepare()


def test_the_core_names_no_kind_of_check():
    kinds = {entry.home.rpartition(".")[0] for entry in KINDS.values()}
    for name, imported in modules():
        part = name.split(".")[1:]
        if part[:1] in (["engine"], ["course"], ["report"]) or part[:-1] == ["checks"]:
            assert not {each for each in imported if each.startswith(tuple(kinds))}, name


def test_no_folder_is_crowded():
    sizes = Counter(path.parent for path in SOURCES if path.name != "__init__.py")
    assert {folder.name for folder, size in sizes.items() if size > 16} <= {"cli"}


def test_no_class_name_has_two_meanings():
    trees = [ast.parse(path.read_bytes()) for path in SOURCES]
    names = Counter(n.name for tree in trees for n in tree.body if isinstance(n, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and name[0] != "_"] == []


def test_plain_cases_load_fewer_than_a_hundred_modules(course):
    script = (
        "import atexit, sys; from grader.cli import main; "
        "atexit.register(lambda: print(*(m for m in sys.modules if m.split('.')[0] == 'grader'))); "
        "main(sys.argv[1:])"
    )
    ran = subprocess.run([sys.executable, "-c", script, course.exercise], capture_output=True)
    loaded = ran.stdout.splitlines()[-1].split()
    assert ran.returncode == 1 and b"grader.engine.grader" in loaded
    assert len(loaded) < 100
