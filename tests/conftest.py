import os
from textwrap import dedent

import pytest
from hypothesis import settings

from grader import grade
from grader.cli import main

settings.register_profile("quick", derandomize=True, database=None, deadline=None)
settings.load_profile("quick")

TOTAL = {
    "exercises/total/exercise.yaml": "title: Total\nfunction: total\n",
    "exercises/total/total.py": "def total(xs):\n    return 0\n",
    "exercises/total/cases.yaml": """
        - {name: Three numbers, input: {xs: [1, 2, 3]}, expect: 6}
        - {name: One number, input: {xs: [5]}, expect: 5}
    """,
    "hidden_tests/total/cases.yaml": "- {name: Big, input: {xs: [77001, 11002]}, expect: 88003}\n",
}


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory, pytestconfig):
    os.environ["GRADE_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    # WebAssembly's image takes a minute to build, so every test and every later run shares one.
    os.environ.setdefault("GRADE_WASM_CACHE", str(pytestconfig.rootpath / ".pytest_cache/wasm"))


class Course:
    """A course whose one exercise, `total`, sums a list until a test rewrites it."""

    right = "def total(xs):\n    return sum(xs)\n"

    def __init__(self, root):
        self.root, self.exercise = root, root / "exercises/total"
        for name, text in TOTAL.items():
            self.write(name, text)

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else dedent(text).encode())
        return path

    def visible(self, name, text):
        return self.write(f"exercises/total/{name}", text)

    def hidden(self, name, text):
        return self.write(f"hidden_tests/total/{name}", text)

    def configure(self, text):
        self.visible("exercise.yaml", TOTAL["exercises/total/exercise.yaml"] + dedent(text))

    def only(self, cases=""):
        """Replace all the cases."""
        self.hidden("cases.yaml", "")
        self.visible("cases.yaml", cases)

    def reference(self, source=right):
        return self.write("solutions/total/reference.py", source)

    def grade(self, source, name="answer.py", **options):
        return grade(self.exercise, self.write(f"handed_in/{name}", source), **options)

    def verdicts(self, source):
        return [check.verdict for check in self.grade(source).checks]


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path / "course")


@pytest.fixture
def command(course, capsys, monkeypatch):
    """Runs `grade` in a folder, by default the course's. Gives the exit code and the output."""

    def run(*args, cwd=course.root):
        monkeypatch.chdir(cwd)
        with pytest.raises(SystemExit) as stopped:
            main([str(arg) for arg in args])
        return stopped.value.code, "".join(capsys.readouterr())

    return run
