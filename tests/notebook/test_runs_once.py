"""How often a notebook is run, what a failed cell costs, and how data gets to each child."""

import shutil
from collections import Counter

import pytest
from cells import notebook

from grader.course import load_exercise
from grader.sandbox import data_file_cache
from grader.sandbox.kernel import landlock
from grader.sandbox.loading import ChildLoader

RIGHT = "def total(xs):\n    return sum(xs)"
SHORT = '"""The first is lost."""\ndef total(xs):\n    return sum(xs[1:])'


@pytest.fixture(autouse=True)
def _notebook_exercise(course):
    (course.exercise / "total.py").unlink()
    course.visible("total.ipynb", notebook("def total(xs):\n    ..."))
    course.configure("process: submission")


@pytest.fixture
def runs(monkeypatch):
    """How often each notebook's cells were run, by the comment on its last line."""
    counted, load = Counter(), ChildLoader.load

    def counting(self, *args):
        counted[self._student_code.files["total.py"].decode().rpartition("# ")[2]] += 1
        return load(self, *args)

    monkeypatch.setattr(ChildLoader, "load", counting)
    return counted


def test_it_runs_once_whatever_the_checks_and_the_answer(course, runs):
    course.write("solutions/total/reference.ipynb", notebook(RIGHT, "n = 3  # reference"))
    course.write("solutions/total/mistakes/short.ipynb", notebook(SHORT, "n = 3  # mistake"))
    course.hidden(
        "cases.yaml",
        """
        - {name: Variable, variable: n, expect: 3}
        - {name: Example, doctest: ">>> total([n])\\n3"}
        """,
    )
    course.hidden(
        "properties.py",
        """
        from hypothesis import given, strategies as st
        @given(xs=st.lists(st.integers()))
        def test_same(solution, reference, xs): assert solution.total(xs) == reference.total(xs)
        def test_one(solution, reference): assert solution.total([1]) == reference.total([1])
        """,
    )
    tests = [f"def test_{n}(): assert total([{n}]) == {n}" for n in range(1, 6)]
    course.visible("test_it.py", "\n".join(["from total import total", *tests]))

    assert course.grade(notebook(RIGHT, "n = 3  # right"), "a.ipynb").passed
    assert runs == {"right": 1, "reference": 2}  # to list the tests, and for the properties
    report = course.grade(notebook(SHORT, "n = 3  # wrong"), "a.ipynb", reveal=True)
    assert (report.score, report.mistake, runs["wrong"]) == (1, "short", 1)
    before = runs["reference"]
    assert course.grade(notebook("total = max  # other"), "a.ipynb").mistake is None
    assert (runs["other"], runs["reference"] - before) == (1, 1)


def test_a_failure_names_the_cell_that_it_follows_from(course):
    course.configure("process: submission\nlimits: {seconds: 5, cell_seconds: 0.2}")
    expected = {"mean": 2, "prices": {"a": 2}, "slow": 1, "typo": 1, "fine": 1, "again": 5}
    cases = [f"- {{name: {x}, variable: {x}, expect: {value}}}" for x, value in expected.items()]
    cases.append('- {name: example, doctest: ">>> mean + 1\\n3"}')
    course.only("\n".join(cases))
    cells = [
        "data = {}['price']\nagain = data",
        "mean = sum(data) / len(data)",
        "prices = {'a': 1}\nprices['a'] *= 1 / 0",
        "def spin():\n    while True: pass\nslow = spin()",
        "typo = (1",
        "fine = 1\nagain = 4",
    ]
    report = course.grade(notebook(*cells), "a.ipynb")
    said = {check.name: check.message.partition("\n")[2] for check in report.checks}
    assert said == {
        "mean": "`mean` depends on cell 1, line 1, which raised KeyError: 'price'.",
        "example": "`mean` depends on cell 1, line 1, which raised KeyError: 'price'.",
        "prices": "`prices` depends on cell 3, line 2, which raised ZeroDivisionError: "
        "division by zero.",
        "slow": "`slow` depends on cell 4, line 3, which took too long.",
        "typo": "`typo` depends on cell 5, which Python can't read.",
        "fine": "",
        "again": "",
    }
    assert report.score == 1
    assert not any("NameError" in note for note in report.notes)


@pytest.mark.parametrize(
    ("settings", "cell_seconds", "memory_mb"),
    [
        ("process: submission", 20, 2048),
        ("process: submission\nlimits: {seconds: 2, memory_mb: 512}", None, 512),
        ("process: check", None, 512),
    ],
)
def test_cells_get_more_room_unless_the_author_says(course, settings, cell_seconds, memory_mb):
    course.configure(settings)
    limits = load_exercise(course.exercise).settings.limits
    assert (limits.seconds, limits.cell_seconds, limits.memory_mb) == (2, cell_seconds, memory_mb)


def test_a_cell_may_take_longer_than_a_call(course):
    course.configure("process: submission\nlimits: {seconds: 0.05, cell_seconds: 5}")
    busy = "import time\nend = time.process_time() + 0.4\nwhile time.process_time() < end: pass"
    report = course.grade(notebook(busy, RIGHT), "a.ipynb")
    assert report.passed and report.notes == []


CHANGES = """
import mmap, os
def total(xs):
    first = open("big.bin", "rb").read(1)
    match xs:
        case ["write"]: open("big.bin", "r+b", buffering=0).write(b"!")
        case ["replace"]: os.remove("big.bin"); open("big.bin", "wb").write(b"!" * (1 << 20))
        case ["map"]:
            with open("big.bin", "r+b") as file:
                mmap.mmap(file.fileno(), 1)[0] += 1
    return first.decode()
"""


def test_data_is_copied_again_only_after_a_change(course, monkeypatch, tmp_path):
    course.configure("data: big.bin")
    original = course.visible("big.bin", b"a" * data_file_cache.LEAST_BYTES)
    actions = ["read", "read", "write", "read", "map", "read", "replace", "read", "read"]
    course.only(
        "\n".join(
            f"- {{name: n{n}, input: {{xs: [{x}]}}, expect: a}}" for n, x in enumerate(actions)
        )
    )
    copies, copy = [], shutil.copyfile
    monkeypatch.setattr(shutil, "copyfile", lambda *paths: copies.append(copy(*paths)))
    assert course.verdicts(CHANGES) == ["passed"] * len(actions)
    assert set(original.read_bytes()) == {ord("a")}
    can_lend = landlock.abi() and data_file_cache._shows_writes(str(tmp_path))
    assert len(copies) == (4 if can_lend else len(actions))
