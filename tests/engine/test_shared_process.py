"""`process: submission`: the checks run in order in one child, and still give one score."""

import pytest

from grader import ExerciseError
from grader.course import load_exercise
from grader.engine.scoring import ScoreOptions
from grader.local import open_grader
from grader.report.json import to_json
from grader.submission import Submission

RUNNING = """
seen = []
def total(xs):
    while xs == [0]: pass
    seen.extend(xs)
    print(seen)
    return sum(seen)
"""


def cases(*pairs):
    return "\n".join(f"- {{name: Add {n}, input: {{xs: [{n}]}}, expect: {s}}}" for n, s in pairs)


@pytest.fixture(autouse=True)
def _shared(course):
    course.configure("process: submission\nlimits: {seconds: 0.2}")
    course.only(cases((1, 1), (2, 3)))


def grading(course, *args, **kwargs):
    with open_grader(load_exercise(course.exercise)) as grader:
        return grader.grade(Submission("a.py", RUNNING.encode()), *args, **kwargs)


def test_every_kind_of_check_finds_what_the_last_one_left(course):
    course.visible("properties.py", "def test_it(solution): assert solution.total([3]) == 6")
    suite = "from total import total\ndef test_a(): assert total([4]) == 10\n"
    course.visible("test_it.py", suite + "def test_b(): assert total([5]) == 15")
    course.hidden("cases.yaml", cases((6, 21)))
    assert course.verdicts(RUNNING) == ["passed"] * 6


def test_it_is_restarted_after_a_timeout(course):
    course.only(cases((1, 1), (0, 0), (2, 2), (3, 5)))
    assert course.verdicts(RUNNING) == ["passed", "timeout", "passed", "passed"]


def test_a_tests_objects_are_made_again_after_a_restart(course):
    course.only()
    tests = "def test_a(): total([0])\ndef test_b(): assert add([2]) == 2"
    course.visible("test_it.py", f"from total import total\nadd = total\n{tests}")
    assert course.verdicts(RUNNING) == ["timeout", "passed"]


def test_a_regrade_gives_what_a_fresh_run_gives(course):
    earlier = grading(course).new_records
    assert grading(course, earlier=earlier).scores.checks_run == 0
    for pairs in ([(1, 1), (2, 3), (3, 6)], [(5, 5), (1, 1), (2, 3)], [(2, 3)]):
        course.only(cases(*pairs))
        assert grading(course, earlier=earlier).report == grading(course).report


def test_one_check_alone_runs_after_those_before_it(course):
    with open_grader(load_exercise(course.exercise)) as grader:
        options = ScoreOptions(checks=grader.checks[1:])
        [(_, outcome)] = grader.score(Submission("a.py", RUNNING.encode()), options).results
    assert outcome.verdict == "passed"


@pytest.mark.slow
def test_a_second_try_starts_from_the_same_state(course):
    course.only(cases((1, 1), (2, 3), (3, 3)))
    source = RUNNING.replace("print(seen)", "seen == [1, 2] and __import__('time').sleep(9)")
    assert course.verdicts(source) == ["passed", "timeout", "passed"]


@pytest.mark.own_sandbox
def test_nothing_of_a_hidden_check_reaches_a_visible_one(course):
    course.hidden("cases.yaml", cases((77001, 0)).replace("Add 77001", "Hidden"))
    course.visible(
        "properties.py",
        """
        from hypothesis import given, strategies as st
        @given(n=st.integers(1, 9))
        def test_it(solution, n): assert solution.total([n]) == 0
        """,
    )
    first = grading(course)
    course.only(cases((1, 0)))
    for graded in (first, grading(course, earlier=first.new_records)):
        assert "77001" not in to_json(graded.report)


def test_a_check_shows_only_its_own_prints(course):
    course.only(cases((1, 1), (2, 0)))
    assert course.grade(RUNNING).checks[1].detail.printed == "[1, 2]\n"


def test_patches_and_provided_functions_end_with_their_check(course):
    course.only()
    course.visible("provided.py", "def base(): return 0")
    course.visible(
        "properties.py",
        """
        def test_replaced(solution):
            solution.provide(base=lambda: 5)
            assert solution.total([]) == 5 + 3
        def test_original(solution):
            assert solution.total([]) == 3
        """,
    )
    course.visible(
        "test_it.py",
        """
        from total import total
        def test_patched(monkeypatch):
            monkeypatch.setattr("math.pi", 7)
            assert total([]) == 7
        def test_original():
            assert total([]) == 3
        """,
    )
    assert (
        course.verdicts("import math\ntotal = lambda xs: base() + int(math.pi)") == ["passed"] * 4
    )


@pytest.mark.parametrize(
    ("launcher", "header"),
    [("fork", ""), ("subprocess", ""), ("fork", "import tempfile\nOUT = tempfile.mkdtemp()\n")],
)
def test_a_test_files_top_level_reaches_the_student_once(course, monkeypatch, launcher, header):
    monkeypatch.setenv("GRADE_LAUNCHER", launcher)
    course.configure("process: submission")
    suite = """
import total
FIRST = total.total([10])
add = total.adder(lambda: 100)
def test_a(): assert (FIRST, total.total([1]), add()) == (13, 14, 114)
def test_b(): assert (FIRST, total.total([1]), add()) == (13, 115, 215)
"""
    course.visible("test_it.py", header + suite)
    adder = "def adder(amount): return lambda: total([amount()])"
    assert course.verdicts(RUNNING + adder) == ["passed"] * 4


STATEFUL = """
import logging, os
logging.basicConfig(filename="app.log")
LIMIT, PRICES, ITEMS = 3, {"tea": 1}, []
class Till:
    @staticmethod
    def rate(): return 3
def state(): return LIMIT, PRICES["tea"], len(ITEMS), Till().rate(), "HOME" in os.environ
def depth(n): return n and 1 + depth(n - 1)
def log(): logging.warning("hi")
"""


@pytest.mark.parametrize(
    "change",
    [
        "monkeypatch.setattr(total, 'LIMIT', 9)",
        "monkeypatch.setattr('total.LIMIT', 9)",
        "monkeypatch.delattr(total, 'ITEMS'); total.ITEMS = [1]",
        "monkeypatch.setattr(total.Till, 'rate', lambda *_: 9)",
        "stack.enter_context(patch.object(total.Till, 'rate', lambda *_: 9))",
        "monkeypatch.setitem(total.PRICES, 'tea', 9)",
        "stack.enter_context(patch.dict(total.PRICES, tea=9))",
        "total.ITEMS.append(1); stack.callback(lambda: total.ITEMS.clear())",
        "monkeypatch.setenv('HOME', '/x'); sys.setrecursionlimit(200); total.LIMIT = 9; "
        "stack.callback(setattr, total, 'LIMIT', 3)",
    ],
)
def test_what_a_test_puts_back_is_back_for_the_next(course, change):
    course.only()
    course.visible("exercise.yaml", "title: Total\nprocess: submission")
    course.visible(
        "test_it.py",
        f"""
        import contextlib, sys, total
        from unittest.mock import patch

        def test_changing(monkeypatch, caplog):
            with contextlib.ExitStack() as stack:
                {change}
                assert total.state() != (3, 1, 0, 3, True)

        def test_after():
            assert total.state() == (3, 1, 0, 3, True)
            assert total.depth(500) == 500
            total.log()
            assert "hi" in open("app.log").read()
        """,
    )
    assert course.verdicts(STATEFUL) == ["passed", "passed"]


def test_a_skip_that_earlier_tests_decide_drops_no_check(course):
    course.configure("process: submission")
    course.reference(RUNNING)
    suite = """
        import pytest, total
        def test_it():
            if not total.seen:
                pytest.skip("the cases come first")
            assert total.total([4]) == 7
    """
    course.visible("test_it.py", suite)
    assert course.verdicts(RUNNING) == ["passed"] * 3
    assert course.verdicts(RUNNING.replace("sum(seen)", "sum(seen[:2])"))[2] == "failed"
    course.only()
    with pytest.raises(ExerciseError, match="A test was skipped: the cases"):
        course.grade(RUNNING)
