"""Suites that were written for Gradescope. The scores are by the rules of its JSONTestRunner."""

from textwrap import dedent, indent

import pytest

from grader import grade
from grader.course import load_exercise
from grader.errors import ExerciseError
from grader.exercise.gradescope.splitting import split_files

START = """\
import unittest
from unittest.mock import patch
from gradescope_utils.autograder_utils.decorators import *
from gradescope_utils.autograder_utils.files import check_submitted_files
from total import total
"""
TESTS = '''
    @weight(2)
    @number("1.10")
    @tags("sums")
    def test_a(self):
        """Two numbers"""
        self.assertEqual(total([1, 2]), 3)

    @weight(0.5)
    @number("1.2")
    def test_b(self):
        """Nothing"""
        self.assertEqual(total([]), 0)

    def test_unweighted(self):
        self.assertEqual(total([1]), 1)

    @patch("builtins.input")
    @partial_credit(4)
    def test_some(self, _, set_score=None):
        print("Tried four")
        set_score(sum(total([n, -1]) == n - 1 or n < 2 for n in range(4)))

    @leaderboard("speed", "asc")
    def test_speed(self, set_leaderboard_value=None):
        set_leaderboard_value(total([1]))

    @weight(8)
    @visibility("after_published")
    def test_secret(self):
        self.assertEqual(total([7001, -1]), 7000)

    @weight(16)
    @hide_errors("Mind the signs")
    def test_quiet(self):
        self.assertEqual(total([-7002]), -7002)
'''
UNSIGNED = "def total(xs):\n    return sum(map(abs, xs))\n"
RUNNER = "from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner\n"


def suite(tests, before=""):
    body = indent(dedent(tests), "    ")
    return f"{START}{dedent(before)}\nclass Sums(unittest.TestCase):{body}"


@pytest.fixture
def course(course):
    course.only()
    return course


def rows(report):
    return {check.name: (check.score, check.max_score, check.hidden) for check in report.checks}


def test_weights_partial_credit_numbers_and_visibility(course):
    course.visible("tests/test_sums.py", suite(TESTS))
    report = course.grade(UNSIGNED)
    assert list(rows(report).items()) == [
        ("Sums.test_some", (2, 4, False)),
        ("Sums.test_unweighted", (0, 0, False)),
        ("1.2) Nothing", (0.5, 0.5, False)),
        ("1.10) Two numbers", (2, 2, False)),
        ("Sums.test_quiet", (0, 16, True)),
        ("Sums.test_secret", (0, 8, True)),
    ]
    some, _, nothing, _, quiet, _ = report.checks
    assert "Tried four" in some.detail.printed
    assert (nothing.question, quiet.hint) == ("Q1", "Mind the signs")
    assert "700" not in repr(report)


@pytest.mark.slow
def test_a_score_stands_if_the_test_then_fails_but_must_be_within_the_weight(course):
    tests = """
        @partial_credit(4)
        def test_steps(self, set_score=None):
            set_score(total([1]))
            self.assertEqual(total([-1]), -1)
    """
    course.visible("tests/test_sums.py", suite(tests))
    assert course.grade(UNSIGNED).score == 1
    with pytest.raises(ExerciseError, match="from 0 to the test's weight, 4"):
        course.grade("def total(xs):\n    return 5\n")


@pytest.mark.slow
def test_submitted_files(course):
    tests = """
        @weight(1)
        def test_files(self):
            self.assertEqual(check_submitted_files(["total.py", "notes.md"]), [])
    """
    course.visible("tests/test_files.py", suite(tests))
    with pytest.raises(ExerciseError, match=r"notes\.md, which is not taken from students"):
        course.grade(course.right)
    course.configure("files: notes.md\n")
    assert course.grade(course.right).score == 0
    course.write("handed_in/notes.md", "Done")
    assert course.grade(course.right).score == 1


@pytest.mark.slow
def test_a_file_that_only_gradescopes_folder_has_is_no_zero(course):
    tests = """
        @weight(1)
        def test_file(self):
            self.assertEqual(total([4]), int(open("tests/sum.txt").read()))
    """
    course.visible("tests/test_a.py", suite(tests, "import sys; sys.path.append('/autograder')"))
    course.visible("run_tests.py", f"{RUNNER}JSONTestRunner(stream=open('/autograder/results'))")
    course.visible("tests/sum.txt", "4")
    with pytest.raises(ExerciseError, match="List that under `data`"):
        course.grade(course.right)
    course.configure("data: tests/sum.txt\n")
    assert course.grade(course.right).score == 1


@pytest.mark.slow
@pytest.mark.parametrize("is_package", [False, True])
def test_tests_in_both_folders_import_their_helpers(course, is_package):
    test = """
        from beside import XS
        from tests.beside import XS as SAME
        from total import total

        def test_sum():
            assert total(XS) == total(SAME) == 0
    """
    for write in (course.visible, course.hidden):
        write("tests/beside.py", "XS = [1, -1]\n")
        write("tests/testSums.py", test)
        write("tests/deep/test_more.py", test.replace("== 0", ">= 0"))
        if is_package:
            write("tests/__init__.py", "")
    assert sorted(course.verdicts(UNSIGNED)) == ["failed", "failed", "passed", "passed"]


SHARED = """
    def setUp(self):
        self.small = [1]
        self.big = [BIG, 1]  # 7001 and one

    @weight(1)
    def test_small(self):
        self.assertEqual(total(self.small), plainly(1))

    # The answer is 7002.
    @weight(2)
    @visibility(LATER)
    def test_big(self):
        self.assertEqual(total(self.big), secretly(self.big))
        self.assertEqual(total([]), int(Path(__file__).with_name("nought.txt").read_text()))
        # 7002, as was said
"""
BEFORE = """
    from pathlib import Path
    from helpers import plainly, secretly
    LATER = "hidden"
    BIG = 7001
"""
HELPERS = "def plainly(n):\n    return n\n\ndef secretly(xs):\n    return sum(xs) + 0 * 7003\n"


@pytest.fixture
def shared(course):
    course.visible("tests/test_sums.py", suite(SHARED, BEFORE))
    course.visible("tests/helpers.py", HELPERS)
    course.visible("tests/nought.txt", "0")
    course.reference()
    return course


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_hidden_tests_are_cut_out_with_all_that_only_they_use(shared, newline, encoding):
    shared.visible(
        "tests/test_sums.py", suite(SHARED, BEFORE).replace("\n", newline).encode(encoding)
    )
    split = split_files(load_exercise(shared.exercise))
    left = """
        def setUp(self):
            self.small = [1]

        @weight(1)
        def test_small(self):
            self.assertEqual(total(self.small), plainly(1))
    """
    expected = suite(left, "from helpers import plainly\n")
    assert split["tests/test_sums.py"].public.decode(encoding).split() == expected.split()
    assert split["tests/helpers.py"].public.strip() == b"def plainly(n):\n    return n"


FILLED = """
    import sys
    sys.path.append("lib")
    try:
        from oracle import total as rightly
    except ImportError:
        rightly = None
    cases = []
    cases.append([7001])
    for n in (7002, 7003):
        cases[0] = [n]
    with open("7004.txt") as file:
        more = file.read()
    with open("open.txt") as file:
        few = file.read()
"""
FILLED_TESTS = """
    def test_small(self):
        cases = [few]
        self.assertEqual(total(cases), 1)

    @visibility("hidden")
    def test_big(self):
        self.assertEqual(total(cases), rightly(more), sys.argv)
"""
ALL_HIDDEN = """
    def setUp(self):
        self.check(7005)

    @visibility("hidden")
    def test_big(self):
        self.assertEqual(total([]), 0)
"""


def test_so_are_filled_tables_whole_classes_and_modules(course):
    course.visible("tests/test_sums.py", suite(FILLED_TESTS, FILLED))
    course.visible("tests/test_more.py", suite(ALL_HIDDEN, "print(7006)\n"))
    course.visible("tests/oracle.py", "def total(xs):\n    return 7007\n")
    split = split_files(load_exercise(course.exercise))
    assert len(split) == 3
    assert not [name for name, each in split.items() if b"700" in each.public]
    for kept in (b"sys.path.append", b"few = file.read()", b"def test_small"):
        assert kept in split["tests/test_sums.py"].public


def test_a_class_that_inherits_a_visible_test_is_kept(course):
    base = "class Base:\n    def test_small(self):\n        pass\n"
    text = suite(ALL_HIDDEN, base).replace("Sums(", "Sums(Base, ")
    course.visible("tests/test_sums.py", text)
    assert b"class Sums" in split_files(load_exercise(course.exercise))["tests/test_sums.py"].public


@pytest.mark.parametrize(
    ("sets", "reads"),
    [
        ("Sums.bad = 1", "self.bad"),
        ("type(self).bad += 1", "Sums.bad"),
        ("global n; n = 1", "n"),
        ("self.seen.append(1)", "self.seen"),
        ("Sums.seen[0] = 1", "self.seen"),
    ],
)
def test_a_value_that_one_test_leaves_for_another_is_the_authors_error(course, sets, reads):
    tests = (
        f"\nseen = []\ndef test_a(self):\n    {sets}\ndef test_b(self):\n    assert not {reads}\n"
    )
    course.visible("tests/test_sums.py", suite(tests))
    with pytest.raises(ExerciseError, match="`test_b` would not see what this test sets"):
        course.grade(UNSIGNED)


@pytest.mark.slow
def test_a_score_counts_whatever_the_wrapped_function_returns(course):
    scoring = """
        from functools import wraps
        def scoring(share):
            @partial_credit(4)
            @wraps(share)
            def test(self, set_score=None):
                set_score(4 * share(self))
            return test
    """
    tests = "\n@scoring\ndef test_a(self):\n    return 1 if total([-1]) == -1 else 0.25\n"
    course.visible("tests/test_sums.py", suite(tests, scoring))
    course.reference()
    assert course.grade(UNSIGNED).score == 1


@pytest.mark.slow
def test_a_students_copy_lacks_them_and_a_self_study_copy_has_them(shared, command, tmp_path):
    answer = shared.write("handed_in/answer.py", shared.right)
    shared.visible("total.py", "def total(xs):\n    return None\n")
    command("release", str(tmp_path / "copy"))
    files = [path for path in (tmp_path / "copy/exercises").rglob("[!.]*") if path.is_file()]
    assert not [path for path in files if path.name == "nought.txt" or "700" in path.read_text()]
    report = grade(tmp_path / "copy/exercises/total", answer)
    assert (report.score, report.max_score, report.hidden_remaining) == (1, 1, 1)
    command("release", str(tmp_path / "alone"), "--self-study")
    assert grade(tmp_path / "alone/exercises/total", answer).score == 3


@pytest.mark.slow
def test_students_code_cant_import_them(shared):
    nosy = "def total(xs):\n    from tests import helpers\n    return helpers.secretly(xs)\n"
    assert shared.grade(nosy).score == 0


@pytest.mark.slow
def test_a_test_that_only_a_run_shows_to_be_hidden_is_not_released(course, command, tmp_path):
    test = "lambda self: self.assertTrue(total([7001]))"
    made = f"Sums.test_made = visibility('hidden')(weight(1)({test}))\n"
    course.visible("tests/test_sums.py", suite(TESTS) + made)
    assert rows(course.grade(course.right))["Sums.test_made"] == (1, 1, True)
    assert "whether tests/test_sums.py::Sums::test_made" in command("release", f"{tmp_path}/c").err
    assert not (tmp_path / "c/exercises").exists()


@pytest.mark.slow
def test_the_runner_may_hide_all_that_is_not_marked_visible(course):
    tests = TESTS.replace('@number("1.2")', '@visibility("visible")')
    course.visible("tests/test_sums.py", suite(tests))
    course.visible("run_tests.py", f"{RUNNER}JSONTestRunner(visibility='after_due_date')\n")
    assert [c.name for c in course.grade(course.right).checks if not c.hidden] == ["Nothing"]
    public = split_files(load_exercise(course.exercise))["tests/test_sums.py"].public
    assert public.count(b"def test") == 1


@pytest.mark.slow
def test_verify_agrees_with_plain_pytest(course, command):
    course.visible("tests/test_sums.py", suite(TESTS))
    course.reference()
    course.write("solutions/total/mistakes/unsigned.py", f'"""Keep the signs."""\n{UNSIGNED}')
    assert "Problem" not in command("verify", "total").out


TEST = "\n    def test_a(self): pass\n"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("tests/test_a.py", suite(TEST, "@visibility('hidden')"), "it is on a class"),
        ("tests/test_a.py", suite(f"\n    @weight{TEST}"), "Add its parentheses"),
        ("tests/test_a.py", suite("\n@weight(1)\ndef check(self): pass"), "`check` is no test"),
        ("tests/test_a.py", suite(f"\n    @weight(1){TEST}{TEST}"), "a later `test_a` replaces"),
        ("run_tests.py", f"{RUNNER}JSONTestRunner(post_processor=print)", "no `post_processor`"),
        ("tests/test_a.py", suite(TEST, "open('/autograder/source/a')"), "no /autograder here"),
        ("checks/test_a.py", suite(TEST), "checks/test_a.py holds checks that would never run"),
        ("tests.py", suite(TEST), "Call it test_NAME.py"),
        ("tests/sums.py", suite(TEST), "Call it test_NAME.py"),
        ("tests/q1.py", "test = {'suites': []}", "grade import otter"),
        ("tests/properties.py", "def test_a(solution): pass", "Move it to exercises/total"),
        (
            "tests/cases.yaml",
            "- name: A\n  expect: 1",
            "Put its cases in exercises/total/cases.yaml",
        ),
    ],
)
def test_what_would_have_no_effect_is_the_authors_error(course, name, text, message):
    course.visible("tests/test_sums.py", suite(TEST))
    course.visible(name, text)
    with pytest.raises(ExerciseError, match=message):
        load_exercise(course.exercise)


def test_tests_that_are_imported_or_are_for_students_are_no_error(course):
    course.configure("data: samples\nfiles: mine/test_mine.py\n")
    for name in ("base.py", "samples/test_a.py", "mine/test_mine.py"):
        course.visible(name, "def test_a(): pass\n")
    course.hidden("test_sums.py", "from base import test_a\n")
    assert load_exercise(course.exercise).name == "total"


def test_a_suite_under_data_is_the_authors_error(course):
    course.configure("data: tests\n")
    course.visible("tests/test_sums.py", suite(TESTS))
    with pytest.raises(ExerciseError, match="is under `data`, so its tests would not run"):
        load_exercise(course.exercise)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "message"),
    [
        (suite(f"\n    @visibility('hiden'){TEST}"), "Write one of visible, hidden"),
        (suite(f"\n    @weight('2'){TEST}"), "a weight is a number from 0 up, not '2'"),
        (f"class Sums:{TEST}", "has tests that would never run"),
    ],
)
def test_what_only_collecting_shows_is_the_authors_error_too(course, text, message):
    course.visible("tests/test_sums.py", text)
    with pytest.raises(ExerciseError, match=message):
        course.grade(course.right)
