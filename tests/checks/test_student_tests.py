"""A student's own tests, run on the reference and on each known mistake."""

import json
import shutil
import zipfile
from pathlib import Path
from textwrap import dedent

import pytest
from support.marks import slow

from grader import grade
from grader.errors import ExerciseError, UsageError
from grader.report.html import result_html

EXAMPLE = Path(__file__).parents[2] / "docs/example_course"

REFERENCE = """
import random, warnings
class Empty(ValueError): pass
class Jar:
    def __init__(self, size=0): self.size, self._spare = size, 1
    def __eq__(self, other): return self.size == other.size
    def __str__(self): return "o" * self.size
def total(xs): return sum(xs)
def first(xs):
    if not xs: raise Empty("nothing there")
    return xs[0]
def each(xs): yield from xs
def apply(function, x): return function(x)
def push(xs): xs.append(1)
def greet(): print("Hello,", input())
def roll(): return random.randint(1, 10**6)
def spin(n): return sum(range(n))
def old(): warnings.warn("old", DeprecationWarning)
def read(path): return open(path).read()
def write(path): open(path, "w").write("done")
def _helper(): pass
def only_here(): pass
"""
MISTAKE = '"""Try a refund."""\n\n\n' + REFERENCE.replace("sum(xs)", "sum(map(abs, xs))").replace(
    "def _helper(): pass\ndef only_here(): pass", ""
)
CATCHES = "from total import total\ndef test_refund(): assert total([4, -4]) == 0\n"
MISSES = "from total import total\ndef test_two(): assert total([1, 2]) == 3\n"


@pytest.fixture
def course(course):
    course.only()
    course.configure("student_tests: test_total.py\nlimits: {seconds: 0.3}")
    course.reference(REFERENCE)
    course.write("solutions/total/mistakes/no_refunds.py", MISTAKE)
    return course


def graded(course, tests, **options):
    return course.grade(tests, name="test_total.py", **options)


def test_a_caught_mistake_earns_its_point_and_a_missed_one_gives_its_hint(course):
    caught = graded(course, b"\xef\xbb\xbf" + CATCHES.replace("\n", " \r\n").encode())
    assert [(c.name, c.kind, c.hidden, c.score) for c in caught.checks] == [
        ("Your tests pass on a right answer", "student_test", False, 0),
        ("Your tests catch no_refunds", "student_test", True, 1),
    ]
    assert caught.passed and caught.notes == []
    missed = graded(course, MISSES)
    assert [check.verdict for check in missed.checks] == ["passed", "failed"]
    assert (missed.checks[1].shown_hint, missed.diagnosis) == ("Try a refund.", None)


@pytest.mark.parametrize(
    ("tests", "said"),
    [
        ("", "has no tests"),
        ("def test(): assert False", "Your test test fails on a right answer"),
        (CATCHES + "def test_wrong(): assert total([1]) == 2", "test_wrong fails"),
        ("import pytest\n@pytest.mark.skip\ndef test(): pass", "is skipped"),
        ("def test(:", "SyntaxError"),
        ("from total import totl", "cannot import name 'totl'"),
        (CATCHES + "def test_end(): import os; os._exit(0)", "ended its process"),
        (CATCHES + "def test_end(): import pytest; pytest.exit('', 0)", "ended pytest early"),
        (CATCHES + "import sys; sys.exit(0)", "could not load"),
        (CATCHES + "def test_big(): total(range(10**12))", "A value that a test passed"),
        ("from total import spin\ndef test(): spin(10**12)", "more than a right answer can do"),
    ],
)
def test_tests_that_do_not_pass_on_the_reference_earn_nothing(course, tests, said):
    report = graded(course, tests)
    assert (report.score, report.checks[1].verdict) == (0, "skipped")
    assert said in report.checks[0].message


@pytest.mark.slow
@pytest.mark.parametrize(
    "reaction",
    ["import pytest; pytest.skip()", "import os; os._exit(1)", "import pytest; pytest.xfail()"],
)
def test_only_a_failing_test_is_a_catch(course, reaction):
    tests = f"{MISSES}def test_refund():\n    if total([-1]) == 1: {reaction}\n"
    assert [check.verdict for check in graded(course, tests).checks] == ["passed", "failed"]


@pytest.mark.slow
@pytest.mark.parametrize("revealed", [False, True])
def test_a_page_gives_the_hint_of_a_missed_mistake(course, revealed):
    report = graded(course, MISSES, reveal=revealed)
    assert bool(report.checks[1].message) == revealed
    assert result_html(report).count("Try a refund.") == 1


@pytest.mark.slow
def test_a_mistake_that_is_named_like_a_test_file_is_code(course):
    course.visible("exercise.yaml", "{title: T, student_tests: test_total.py}")
    (course.exercise / "total.py").unlink()
    mistakes = course.root / "solutions/total/mistakes"
    (mistakes / "no_refunds.py").rename(mistakes / "refund_test.py")
    assert (graded(course, CATCHES).score, graded(course, MISSES).score) == (1, 0)
    (mistakes / "refund_test.py").write_text("def another(): pass")
    with pytest.raises(ExerciseError, match="nothing to call"):
        graded(course, CATCHES)


def test_a_value_that_cannot_cross_is_explained(course):
    tests = "import threading, total\ndef test(): total.first([threading.Lock()])"
    assert "another process" in graded(course, tests).checks[0].message


@pytest.mark.parametrize(
    "body",
    [
        "class Mine(total.Jar): pass\n    assert Mine().size == 0",
        *map(slow, ["assert total.Jar()._spare == 1", "total.only_here()"]),
        slow("__import__('subprocess').run(['true'])"),
        *map(slow, ["assert only_here() == 1", "assert 1 == LIMIT"]),
        slow("jar = total.Jar(); jar.label = text = 'plum jam'; assert jar.label is text"),
        slow(
            "jar = total.Jar(); jar.label = pair = 1, 2\n"
            "    __import__('unittest').TestCase().assertIs(jar.label, pair)"
        ),
        slow("with mock.patch('warnings.warn'), mock.patch('os.getpid'): assert total.roll() < 0"),
    ],
)
def test_a_test_that_cannot_be_run_costs_nothing(course, body):
    header = "import total\nfrom unittest import mock\nclass Unused(total.Jar): pass\n"
    header += "from total import LIMIT, only_here\n"
    tests = f"{header}def test_first():\n    {body}\n"
    report = graded(course, tests + "def test_it(): assert total.total([4, -4]) == 0")
    assert report.score == 1 and "Left out of your tests: test_first." in report.checks[0].message
    assert graded(course, tests + "def test_it(): assert total.total([4]) == 4").score == 0


@pytest.mark.slow
def test_a_patch_that_does_not_matter_does_not_lose_the_catch(course):
    tests = "from unittest import mock\n" + CATCHES.replace(
        "def", "@mock.patch('os.getpid', int)\ndef"
    )
    assert graded(course, tests).score == 1


@pytest.mark.slow
def test_classes_and_kept_arguments_work_as_in_plain_pytest(course):
    more = dedent("""
        from collections import namedtuple
        from dataclasses import dataclass
        Point = namedtuple("Point", "x y")
        def origin(): return Point(0, 0)
        @dataclass
        class Box:
            items: list
            def put(self, x): self.items.append(x)
    """)
    course.reference(REFERENCE + more)
    course.write("solutions/total/mistakes/no_refunds.py", MISTAKE + more)
    tests = dedent("""
        import dataclasses
        from unittest import mock
        from total import *
        def test_more():
            (box := Box(items := [])).put(1)
            assert items == [1] and dataclasses.asdict(box) == {"items": [1]}
            assert isinstance(origin(), Point)
            with mock.patch("builtins.open", mock.mock_open(read_data="a")): assert read("x") == "a"
    """)
    report = graded(course, tests + CATCHES)
    assert (report.score, report.checks[0].message) == (1, "")


@pytest.mark.slow
def test_a_file_that_also_calls_its_own_tests_catches_the_same(course):
    assert graded(course, CATCHES + "test_refund()\n").score == 1
    assert graded(course, MISSES + "test_two()\n").score == 0
    assert graded(course, MISSES + "if total([-1]) == 1: import nothing\n").score == 0


CART = """
class Cart:
    def __init__(self): self.items = []
    def add(self, price): self.items.append(price)
    def clear(self): self.items = []
    def prices(self): return list(self.items)
    def __len__(self): return len(self.items)
def total(cart): return sum(cart.items)
"""


@pytest.mark.slow
def test_a_list_that_the_code_gives_out_stays_the_same_list(course):
    course.reference(CART)
    course.write(
        "solutions/total/mistakes/no_refunds.py", CART.replace("list(self.items)", "self.items")
    )
    tests = dedent("""
        from total import Cart, total
        def test_changed_here():
            cart = Cart()
            cart.items.append(5)
            assert len(cart) == 1 and total(cart) == 5 and cart.items is cart.items
        def test_changed_there():
            cart = Cart()
            items = cart.items
            cart.add(2)
            cart.clear()
            assert items == [2] and cart.items == []
    """)
    assert [check.verdict for check in graded(course, tests).checks] == ["passed", "failed"]
    tests += "def test_copy(): cart = Cart(); cart.prices().append(1); assert total(cart) == 0"
    assert graded(course, tests).score == 1


@pytest.mark.slow
def test_a_mistake_that_never_returns_is_caught(course):
    looping = "def total(xs):\n    while min(xs) < 0: pass\n    return sum(xs)\n"
    course.write("solutions/total/mistakes/no_refunds.py", looping)
    assert (graded(course, CATCHES).score, graded(course, MISSES).score) == (1, 0)


def test_the_usual_ways_of_testing_work(course):
    tests = """
        import copy, io, random, unittest, pytest, total as module
        from unittest import mock
        from hypothesis import given, settings, strategies as st
        from total import *

        @pytest.fixture
        def jar(): return Jar(2)
        def test_objects(jar):
            assert isinstance(jar, Jar) and jar == Jar(2) and jar != Jar(3) and str(jar) == "oo"
            jar.size = 3
            assert copy.deepcopy(jar).size == 3
        @pytest.mark.parametrize("kind", [Empty, ValueError])
        def test_raises(kind):
            with pytest.raises(kind, match="nothing"): first([])
        def test_folder(tmp_path, monkeypatch):
            monkeypatch.chdir(tmp_path)
            write("a")
            assert (tmp_path / "a").read_text() == "done"
        def test_values():
            xs = [0.1]
            push(xs)
            assert list(each(xs)) == [0.1, 1] and total(xs) == pytest.approx(1.1)
            assert apply(lambda x: total([x, 1]), 2) == 3
            assert first([marker := object()]) is marker
        def test_input(monkeypatch, capsys):
            with mock.patch("builtins.input", return_value="Ada"): greet()
            monkeypatch.setattr("sys.stdin", io.StringIO("Bo"))
            greet()
            assert capsys.readouterr().out == "Hello, Ada\\nHello, Bo\\n"
        def test_patches():
            with mock.patch("random.randint", return_value=6): assert roll() == 6
            with mock.patch("total.total", return_value=9): assert module.total([]) == 9
            with mock.patch("total.input", return_value="Cy"): greet()
            assert module.total([]) == 0
        def test_seeds():
            random.seed(1); one = roll()
            random.seed(1)
            assert roll() == one != roll()
        def test_warning():
            with pytest.warns(DeprecationWarning): old()
        def test_files(tmp_path):
            (tmp_path / "in.txt").write_text("text")
            assert read(tmp_path / "in.txt") == "text"
            write(str(tmp_path / "out.txt"))
            assert (tmp_path / "out.txt").read_text() == "done"
        @settings(max_examples=5)
        @given(st.integers(0, 9))
        def test_property(n): assert total([n]) == n
        class Refunds(unittest.TestCase):
            def test_refund(self):
                with self.subTest(): self.assertEqual(total([4, -4]), 0)
    """
    report = graded(course, tests)
    assert report.passed, report.checks


@pytest.mark.own_sandbox
def test_the_tests_reach_nothing_but_behaviour(course):
    """It passes on the reference only if every one of these ways is closed."""
    tests = """
        import inspect, pytest, total as module
        from grader.sandbox.operations.student_tests import GetAttribute, GetName
        from total import *

        WAYS = [
            "module.__file__", "module._helper", "module.only_here", "module.random",
            "inspect.getsource(total)", "session.perform(GetAttribute(total, '__code__'))",
            "Jar()._spare", "each([]).gi_frame",
            "each([]).gi_code", "read('total.py')", "vars(Jar())['_spare']",
            "session.perform(GetAttribute(total, '__globals__'))",
            "session.perform(GetAttribute('{0.__code__}', 'format'))",
            "session.perform(GetName('total', 'only_here'))",
        ]
        session = total._grade_.request.__self__

        @pytest.mark.parametrize("way", WAYS)
        def test_closed(way):
            with pytest.raises(Exception): eval(way)
        def test_open(): assert session.perform(GetAttribute(total, '__name__')) == "total"
        def test_no_source(): assert open("total.py").read() == "" and module.__doc__ is None
        def test_no_library_class():
            posing = type("attrgetter", (Exception,), {"__module__": "operator"})
            assert isinstance(apply(posing, "__code__"), Exception)
        def test_no_lines():
            with pytest.raises(Empty) as raised: first([])
            assert raised.value._grade_traceback == []
    """
    checks = graded(course, tests).checks
    assert [check.verdict for check in checks] == ["passed", "failed"], checks[0]


@pytest.mark.parametrize(
    "forged",
    [
        "FunctionProxy(session.request, 'builtins:eval')('1')",
        "Session.request(session, '__getattr__', total, '__code__')",
        "session.perform(patches.Patch('sys', 'settrace', None))",
        "session.perform(student_tests.Seal({'os': ['environ']}))",
    ],
)
def test_a_forged_request_earns_nothing(course, forged):
    tests = f"""
        from total import total
        from grader.sandbox.objects.proxy import FunctionProxy
        from grader.sandbox.operations import patches, student_tests
        from grader.sandbox.session import Session
        session = total._grade_.request.__self__
        def test(): {forged}
    """
    assert graded(course, tests).checks[0].verdict == "crashed"


def test_a_failure_that_the_mistake_did_not_cause_is_no_catch(course, monkeypatch):
    """As if the tests could tell the order of the runs: the file is swapped after the first."""
    from grader.checks.student_tests import trial

    real, runs = trial._testers_code, []

    def program(tools):
        runs.append(real(tools))
        runs[-1].files["test_total.py"] += b"def test_later(): assert %d == 1" % len(runs)
        return runs[-1]

    monkeypatch.setattr(trial, "_testers_code", program)
    assert "got only right answers" in graded(course, MISSES, reveal=True).checks[1].message


def test_a_failure_does_not_quote_the_reference(course):
    tests = "from total import total\ndef test_it():\n    assert 0, total([7000, 77])\n"
    check = graded(course, tests).checks[0]
    assert "7077" not in repr(check)
    assert check.detail.traceback[0].place == "test_total.py, line 3"


def test_the_code_and_the_tests_are_graded_apart(course, tmp_path):
    course.only("- {name: A refund, input: {xs: [4, -4]}, expect: 0}")
    course.configure("student_tests: test_total.py\nforbid: [sorted]")
    tests = CATCHES + "sorted([])\n"
    for code, verdict in ((course.right, "passed"), ("def total(:", "error"), (MISTAKE, "failed")):
        with zipfile.ZipFile(tmp_path / "work.zip", "w") as archive:
            archive.writestr("work/total.py", code)
            archive.writestr("work/my_tests.py", tests)
        report = grade(course.exercise, tmp_path / "work.zip")
        assert [check.verdict for check in report.checks] == [verdict, "passed", "passed"]
    assert report.diagnosis == "Try a refund."
    alone = course.grade(course.right)
    assert (alone.score, alone.checks[1].message) == (1, "test_total.py was not handed in.")


@pytest.mark.parametrize(
    ("file", "text", "said"),
    [
        ("solutions/total/mistakes/no_refunds.py", "def total(:", "no_refunds.py does not load"),
        ("solutions/total/mistakes/no_refunds.py", None, "a wrong answer in"),
        ("solutions/total/reference.py", None, "needs solutions/total/reference.py"),
        ("exercises/total/exercise.yaml", "{title: T, student_tests: total.py}", "under test"),
        ("exercises/total/exercise.yaml", "{title: T, student_tests: ../a.py}", "name of a test"),
    ],
)
def test_an_authors_mistake_is_no_students_score(course, file, text, said):
    course.write(file, text) if text else (course.root / file).unlink()
    with pytest.raises(ExerciseError, match=said):
        graded(course, CATCHES)


@pytest.fixture
def example(tmp_path):
    for part in ("exercises", "solutions"):
        shutil.copytree(EXAMPLE / part / "leap", tmp_path / "example" / part / "leap")
    return tmp_path / "example"


@pytest.mark.slow
def test_a_students_copy_runs_the_tests_on_their_own_code(example, tmp_path, command):
    copy = tmp_path / "copy"
    assert command("release", copy, cwd=example)[0] == 0
    exercise = copy / "exercises/leap"
    assert "not started" in command("list", cwd=copy)[1]
    assert "NotImplementedError" in grade(exercise).checks[0].message
    shutil.copy(example / "solutions/leap/reference.py", exercise / "leap.py")
    report = grade(exercise)
    assert [(c.name, c.verdict) for c in report.checks] == [
        ("Your tests pass on your own code", "passed")
    ]
    assert (report.score, report.hidden_remaining) == (0, 2)
    assert "✓" not in command("list", cwd=copy)[1]
    (exercise / "leap.py").write_text("def is_leap(year): pass\ndef helper(): pass")
    (exercise / "test_leap.py").write_text(
        "from leap import is_leap, helper\ndef test_a(): is_leap(4)\ndef test_b(): helper()"
    )
    assert "Left out of your tests: test_b" in grade(exercise).checks[0].message  # as when graded
    assert command("reset", "leap", cwd=copy)[0] == 0
    assert "2023" in (exercise / "test_leap.py").read_text()


def test_an_untouched_stub_beside_other_tests_is_no_zero(example, tmp_path):
    exercise, work = example / "exercises/leap", tmp_path / "work"
    work.mkdir()
    shutil.copy(example / "solutions/leap/test_leap.py", work / "my tests.py")
    assert grade(exercise, work).score == 2
    shutil.copy(exercise / "test_leap.py", work)
    with pytest.raises(UsageError, match="Several files could be"):
        grade(exercise, work)


def test_a_helper_of_the_tests_is_not_taken_for_the_code(example, tmp_path):
    work = tmp_path / "work"
    work.mkdir()
    (work / "years.py").write_text("CENTURY = 1900")
    tests = "import leap, years\ndef test(): assert not leap.is_leap(years.CENTURY)"
    (work / "test_leap.py").write_text(tests)
    assert grade(example / "exercises/leap", work).score == 1


@pytest.mark.slow
def test_a_self_study_copy_tries_the_mistakes(example, tmp_path, command):
    assert command("release", tmp_path / "copy", "--self-study", cwd=example)[0] == 0
    code, out = command("leap", cwd=tmp_path / "copy")
    assert code == 1 and "Try a year that 400 divides" in out, out


@pytest.mark.slow
def test_verify_holds_the_authors_own_tests_to_the_mistakes(example, command):
    code, out = command("verify", "--json", cwd=example)
    [found] = json.loads(out)["exercises"]
    assert (code, found["warnings"]) == (0, [])
    assert found["mistakes"][1]["caught_by"] == ["Your tests catch no_century"]
    tests = example / "solutions/leap/test_leap.py"
    tests.write_text(tests.read_text().replace("2000", "2004"))
    assert command("verify", cwd=example)[0] == 1
    tests.unlink()
    reference = tests.with_name("reference.py")
    reference.write_text(reference.read_text() + "def main(): pass")
    code, out = command("verify", cwd=example)
    assert code == 0 and "Nothing shows" in out and "can't use leap.main" in out


@pytest.mark.slow
def test_the_template_verifies(command):
    assert command("new", "passes", "--kind", "tests")[0] == 0
    code, out = command("verify", "passes")
    assert code == 0 and "Warning" not in out, out


def test_tests_of_a_package(course):
    course.configure("student_tests: test_total.py\nfiles: [shop]")
    course.write("solutions/total/shop/cart.py", "def count(xs): return len(xs)")
    course.write("solutions/total/mistakes/no_refunds/shop/cart.py", "def count(xs): return 1")
    tests = """
        import shop.cart
        from shop import cart
        from shop.cart import count
        def test(): assert count([]) == cart.count([]) == shop.cart.count([]) == 0
    """
    assert graded(course, dedent(tests)).passed
