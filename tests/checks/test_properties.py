"""Drawing once, replaying, and shrinking."""

import pytest

from grader import ExerciseError
from grader.course import load_exercise
from grader.local import open_grader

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


CLOCKED = """
import time
@settings(max_examples=1)
@given(moment=st.none().map(lambda _: time.time_ns()))
def test_it(solution, moment):
    assert solution.total([moment]) == 0
"""


def examples_of(course):
    with open_grader(load_exercise(course.exercise)) as grader:
        return grader.checks[0].spec.examples


def test_examples_are_drawn_once(course, write):
    write(CLOCKED)
    assert examples_of(course) == examples_of(course)


@pytest.mark.parametrize("damage", [lambda kept: kept[:50], lambda kept: kept.replace(b"W", b"X")])
def test_a_damaged_cache_is_drawn_again(course, write, monkeypatch, tmp_path, damage):
    monkeypatch.setenv("GRADE_CACHE", str(tmp_path / "cache"))
    write(CLOCKED)
    first = examples_of(course)
    [entry] = tmp_path.glob("cache/results-*/*")
    entry.write_bytes(damage(entry.read_bytes()))
    [again] = examples_of(course)
    assert again != first[0] and again.startswith(b'[["dict","moment"')


@pytest.mark.own_sandbox
def test_the_draw_depends_on_nothing_else(course, write, monkeypatch, tmp_path):
    draws = []
    for number, before in enumerate(["", "import noise\n"]):
        course.visible("noise.py", f"x = {list(range(123456, 123556))}")
        write(before + "@given(n=st.integers())\ndef test_it(n): pass")
        monkeypatch.setenv("CI", "true" * number)
        draws.append(examples_of(course))
    assert draws[0] == draws[1] and len(draws[0]) == 100


def test_a_failure_is_shrunk_to_a_call_that_can_be_pasted(course, write):
    write(SUMS)
    [check] = course.grade("def total(xs): return sum(x for x in xs if x < 1234)").checks
    assert [(step.call, step.returned) for step in check.detail.steps] == [("total([1234])", "0")]
    assert check.detail.assertion == "assert solution.total(xs) == expected\nleft:  0\nright: 1234"


@pytest.mark.slow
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
        "aim = lambda n: target(n)\n@given(n=st.integers())\ndef test_it(solution, n):\n    aim(n)",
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


def test_a_deque_keeps_its_bound_when_replayed_and_when_it_crosses(course):
    course.only()
    course.visible(
        "properties.py",
        """
        from collections import deque
        from hypothesis import given, strategies as st

        @given(last=st.builds(deque, st.just([1, 2]), st.just(2)))
        def test_it(solution, last):
            last.append(3)
            assert solution.total(last) == 3 + 4
        """,
    )
    assert course.verdicts("def total(xs): xs.append(4); return sum(xs)") == ["passed"]
