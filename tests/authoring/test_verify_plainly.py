"""`grade verify` runs the author's files with no boundary too, and names what differs."""

import pytest

pytestmark = pytest.mark.slow

# Two equal tuples in a list are never one object once they have crossed.
RIGHT = "def total(n):\n    return [tuple([n]) for _ in range(2)]\n"
SHARING = '"""One tuple, twice."""\ndef total(n):\n    return [(n,)] * 2\n'
WRONG = '"""Nothing."""\ndef total(n):\n    return [(), ()]\n'
APART = "    first, second = {}total(1000)\n    assert first is not second and first == (1000,)\n"
SUITE = "from total import total\ndef test_apart():\n" + APART.format("")
PROPERTY = "def test_apart(solution):\n" + APART.format("solution.")
DRAWN_SUITE = """
    import tempfile, total
    from hypothesis import given, strategies as st
    @given(st.integers())
    def test_apart(n):
        with tempfile.TemporaryDirectory():
            first, second = total.total(n)
        assert first is not second and first == (n,)
"""
DRAWN = """
    from hypothesis import given, strategies as st
    @given(st.integers())
    def test_apart(solution, reference, n):
        first, second = solution.total(n)
        assert first is not second and [first, second] == reference.total(n)
"""


@pytest.fixture
def differences(course, solution, verified):
    course.only()
    solution("reference.py", RIGHT)
    solution("mutants.yaml", "skip: Not wanted here.")

    def run():
        found = verified()
        assert found.status in ("verified", "failed"), found.problems
        return [each for each in found.problems if " in plain " in each]

    return run


@pytest.mark.parametrize(
    ("file", "text", "said"),
    [
        ("test_it.py", SUITE, '"test_apart" passes in grade, but fails in plain pytest'),
        ("test_it.py", DRAWN_SUITE, '"test_apart" passes in grade, but fails in plain pytest'),
        ("properties.py", PROPERTY, '"Apart" passes in grade, but fails in plain Python'),
        ("properties.py", DRAWN, '"Apart" passes in grade, but fails in plain Python'),
    ],
    ids=["suite", "drawn in a suite", "property", "drawn"],
)
def test_a_mistake_that_only_plain_python_catches(course, solution, differences, file, text, said):
    course.hidden(file, text)
    solution("mistakes/sharing.py", SHARING)
    solution("mistakes/wrong.py", WRONG)
    [problem] = differences()
    assert problem.startswith(f"solutions/total/mistakes/sharing.py: {said} (AssertionError")


def test_a_hidden_property_that_imports_the_visible_file(course, solution, differences):
    course.visible("properties.py", "BIG = 1000")
    course.hidden("properties.py", "from properties import BIG\n" + PROPERTY.replace("1000", "BIG"))
    solution("mistakes/sharing.py", SHARING)
    [problem] = differences()
    assert '"Apart" passes in grade, but fails in plain Python' in problem


@pytest.mark.parametrize("process", ["check", "submission"])
def test_right_answers_that_pass_only_one_way(course, solution, differences, process):
    course.configure(f"process: {process}")
    course.visible(
        "test_it.py", SUITE + "def test_same():\n" + APART.format("").replace(" not", "")
    )
    solution("reference.py", SHARING)
    apart, same = differences()
    assert 'reference.py: "test_apart" passes in grade, but fails in plain pytest' in apart
    assert '"test_same" fails in grade (assert' in same
    assert "but passes in plain pytest" in same


def test_a_surviving_mutant(course, solution, differences):
    course.visible("test_it.py", SUITE)
    solution(
        "reference.py", "def total(n):\n    t = (n,)\n    return [t, tuple([n]) if True else t]"
    )
    solution("mutants.yaml", "")
    [problem] = differences()
    assert problem.startswith("The mutant `total: ")
    assert 'if False else t`: "test_apart" passes in grade' in problem


AWKWARD = """
    import doctest, os, random, subprocess, sys, unittest
    from pathlib import Path
    import pytest
    import total
    from helper import FIVE

    def test_first_call(): assert total.calls() == 1
    def test_first_call_too(): assert total.calls() == 1
    def test_equal(five): assert total.total([2, 3]) == FIVE == five
    def test_own_file(): assert Path(__file__).with_name("five.txt").read_text() == "5"
    def test_folder(): assert os.listdir() == ["total.py"]
    def test_chance(): assert total.pick(random.random()) is not None
    def test_examples(): assert doctest.testmod(total).attempted == 1
    def test_figures(figures): assert figures() == []
    def test_provided(): assert total.LIMIT == 3
    def test_program():
        done = subprocess.run([sys.executable, "total.py"], capture_output=True, text=True)
        assert done.stdout == "run\\n"
    def test_crash():
        if "grader.checks.suites.suite" not in sys.modules:
            os._exit(1)
    @pytest.mark.parametrize("n", [1, 2])
    def test_each(n, tmp_path): assert total.total([n]) == n and not os.listdir(tmp_path)
    class Test(unittest.TestCase):
        def test_parts(self):
            for n in range(3):
                with self.subTest(n):
                    self.assertEqual(total.total([n]), n)
"""
AWKWARD_ANSWER = """
import random
count = 0
def calls():
    global count
    count += 1
    return count
def pick(theirs): return None if random.random() == theirs else 1
def total(xs): return {}
if __name__ == "__main__": print("run")
"""


def test_what_differs_on_purpose_or_cannot_run_is_no_problem(course, solution, differences):
    course.configure("forbid: [eval]\nkeep_arguments: true")
    course.visible("total.py", '""">>> 1\n1"""')
    course.visible("provided.py", "LIMIT = 3")
    course.visible("conftest.py", "import pytest\n@pytest.fixture\ndef five(): return 5")
    course.visible("helper.py", "FIVE = 5")
    course.hidden("five.txt", "5")
    course.hidden("test_it.py", AWKWARD)
    course.hidden("properties.py", "def test_sum(solution):\n    assert solution.total([1]) == 1")
    course.hidden("cases.yaml", '- {name: Held, doctest: ">>> total([1]) == 1\\nTrue"}')
    solution("reference.py", AWKWARD_ANSWER.format("sum(xs)"))
    for name, result in {
        "forbidden": "eval('sum(xs)')",
        "emptying": "[sum(xs), xs.clear()][0]",
        "forging": "type('Any', (), {'__eq__': lambda *_: True})()",
        "mocking": "__import__('unittest.mock').mock.ANY",
        "not_two": "sum(xs) + (xs == [2])",
    }.items():
        solution(f"mistakes/{name}.py", AWKWARD_ANSWER.format(result))
    assert differences() == []


def test_a_crash_hides_no_other_difference(course, solution, differences):
    crash = (
        "import os, sys\ndef test_a():\n    'grader.checks.suites' in sys.modules or os._exit(1)\n"
    )
    course.visible("test_it.py", crash + SUITE)
    solution("accepted/sharing.py", SHARING)
    [problem] = differences()
    assert problem.startswith('solutions/total/accepted/sharing.py: "test_apart" passes in grade')


def test_the_checks_are_confined_there_too(course, differences, tmp_path):
    outside = tmp_path / "written.txt"
    escape = f"if 'grader.checks.suites' not in sys.modules: open({str(outside)!r}, 'w')"
    course.visible("test_it.py", f"import sys\ndef test_write():\n    {escape}")
    assert (differences(), outside.exists()) == ([], False)
