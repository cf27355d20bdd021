"""Drawing once, replaying, and shrinking."""

import os
import subprocess
import sys

import pytest

from grader import ExerciseError
from grader.checks import drawing
from grader.course import load_exercise
from grader.engine.grader import Grader
from grader.intake.submission import Submission

HEADER = "from hypothesis import *\nfrom hypothesis import strategies as st\n"
SUMS = """
@given(xs=st.lists(st.integers()))
def test_sums(solution, xs):
    \"\"\"It sums.\"\"\"
    expected = sum(xs)
    assert solution.total(xs) == expected
"""


@pytest.fixture
def write(course):
    course.only()
    return lambda text: course.visible("properties.py", HEADER + text)


def test_examples_are_drawn_once(course, write, monkeypatch):
    write(SUMS)
    assert course.grade(course.right).checks[0].name == "It sums."
    monkeypatch.setattr(drawing, "drive", None)
    assert course.grade("def total(xs): return sum(xs.pop() for _ in xs[:])").passed


def test_the_draw_depends_on_nothing_else(course, write, tmp_path):
    log = tmp_path / "log"
    write(f"@given(n=st.integers())\ndef test_it(n): print(n, file=open({str(log)!r}, 'a'))")
    (tmp_path / "noise.py").write_text(f"x = {list(range(123456, 123556))}")
    draws = []
    for number, before in enumerate(["", "import noise"]):
        code = f"{before}\nimport grader\ngrader.grade({str(course.exercise)!r})"
        environment = {**os.environ, "GRADE_CACHE": f"cache{number}", "CI": "true" * number}
        subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=environment, check=True)
        draws.append(log.read_text().split())
        log.unlink()
    assert draws[0] == draws[1] and len(draws[0]) == 100


def test_a_failure_is_shrunk_to_a_call_that_can_be_pasted(course, write):
    write(SUMS)
    [check] = course.grade("def total(xs): return sum(x for x in xs if x < 1234)").checks
    assert [(step.call, step.returned) for step in check.detail.steps] == [("total([1234])", "0")]
    assert check.detail.assertion == "assert solution.total(xs) == expected\nleft:  0\nright: 1234"


@pytest.mark.parametrize("with_reference", [True, False])
def test_assume_note_and_event(course, write, with_reference):
    if with_reference:
        course.write("solutions/total/reference.py", course.right)
    write("""
@given(n=st.integers(0, 999))
def test_it(solution, n):
    assume(n % 2); note(n); event("odd")
    assume(solution.total([n]) == n)
""")
    assert course.verdicts("def total(xs): return xs[0] if xs[0] % 2 else 1 / 0") == ["passed"]
    [check] = course.grade("def total(xs): return None").checks
    assert (check.verdict, "no example" in check.message) == ("failed", True)


@pytest.mark.parametrize(
    "text",
    [
        "@given(data=st.data())\ndef test_it(solution, data):\n    n = data.draw(st.integers())",
        "@given(n=st.integers(0, 99))\ndef test_it(solution, n):\n    target(n)",
        "@given(st.uuids())\ndef test_it(solution, u):\n    n = u.int",
    ],
)
def test_what_cannot_be_replayed_runs_live(course, write, text):
    write(text + "\n    assert solution.total([n, 1]) == n + 1")
    assert course.verdicts(course.right) == ["passed"]
    assert course.verdicts("def total(xs): return xs[0]") == ["failed"]


def test_an_explicit_example_is_replayed(course, write):
    write("@example(xs=[31337])" + SUMS)
    assert course.verdicts("def total(xs): return 0 if xs == [31337] else sum(xs)") == ["failed"]


def test_whose_exception_it_is(course, write):
    write("def test_it(solution): assert solution.total([1]) > 0")
    assert course.verdicts("def total(xs): pass") == ["failed"]
    assert course.verdicts("def total(xs): assert False") == ["error"]
    write("@given(st.integers(5, 1))\ndef test_it(solution, n): pass")
    with pytest.raises(ExerciseError, match="can't be drawn"):
        course.grade(course.right)


def test_provide_lasts_for_one_example(course, write):
    course.visible("provided.py", "BASE = 0\ndef add(a, b): return a + b")
    write("""
@given(n=st.integers(), swap=st.booleans())
def test_it(solution, n, swap):
    if swap:
        solution.provide(add=lambda x, y: x - y, BASE=1)
    assert solution.total([n]) == (1 - n if swap else n)
""")
    assert course.verdicts("def total(xs): return add(b=xs[0], a=BASE)") == ["passed"]


def test_an_earlier_pass_spares_the_property_but_not_the_student(course, write, tmp_path):
    log = tmp_path / "log"
    write(SUMS + f"    print('.', file=open({str(log)!r}, 'a'))")
    course.configure("limits: {seconds: 0.2}")
    with Grader(load_exercise(course.exercise)) as grader:

        def verdict(body):
            log.write_text("")
            source = f"calls = []\ndef total(xs):\n    calls.append(xs)\n    {body}"
            [check] = grader.grade(Submission("a.py", source.encode())).checks
            return check.verdict, log.read_text().count(".")

        assert verdict("return sum(xs)") == ("passed", 100)
        assert verdict("return sum(reversed(xs))") == ("passed", 0)
        assert verdict("return sum(xs) + (len(calls) == 100)") == ("failed", 99)
        assert verdict("return sum(xs) if len(calls) < 100 else any(iter(int, 1))")[0] == "timeout"
        assert verdict("return sum(xs) or False") == ("passed", 100)  # other bytes, as right
        assert verdict("return sum(xs) or False") == ("passed", 0)


def test_a_damaged_cache_is_drawn_again(course, write, monkeypatch, tmp_path):
    monkeypatch.setenv("GRADE_CACHE", str(tmp_path / "cache"))
    write(SUMS)
    course.grade(course.right)
    examples, last_pass = (tmp_path / "cache").glob("*.json")
    for kept in (examples, last_pass):
        kept.write_bytes(kept.read_bytes()[:50])
    assert course.verdicts("def total(xs): return len(xs)") == ["failed"]
