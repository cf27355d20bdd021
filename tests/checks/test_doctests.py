"""Doctests as checks. test_doctests_agree.py holds their verdicts to those of doctest itself."""

import json
from pathlib import Path

import pytest

from grader import grade
from grader.errors import ExerciseError

STUB = '''
def total(xs):
    """
    >>> xs = [1, 2]
    >>> total(xs)
    3
    >>> total([4, 5, 9])
    18
    """

def double(n):
    """
    >>> double(4)
    8
    >>> double(30)
    60
    """
'''
RIGHT = "def total(xs): return sum(xs)\ndef double(n): return 2 * n\n"
# Wrong, with docstrings that say so.
EDITED = 'def total(xs):\n ">>> total([1])"\ndef double(n):\n ">>> double(1)"\n'
SECRET = """
- name: Big
  doctest: |
    >>> total([77001, 11002])
    88003
"""


@pytest.fixture
def course(course):
    course.only()
    course.visible("exercise.yaml", "title: Total\ndoctests: true\n")
    course.visible("total.py", STUB)
    return course


def one_case(course, examples, hidden=False):
    course.visible("exercise.yaml", "title: Total\n")
    write = course.hidden if hidden else course.visible
    write("cases.yaml", json.dumps([{"name": "One", "doctest": examples}]))


def test_each_docstring_and_each_case_is_a_check(course):
    course.hidden("cases.yaml", SECRET)
    found = [(c.name, c.kind, c.hidden, c.verdict) for c in course.grade(RIGHT).checks]
    assert found == [
        ("total", "doctest", False, "passed"),
        ("double", "doctest", False, "passed"),
        ("Big", "doctest", True, "passed"),
    ]


def test_the_students_docstrings_have_no_say(course):
    assert course.verdicts(EDITED) == ["failed", "failed"]
    assert course.verdicts(f'""">>> 1\n2"""\n{RIGHT}') == ["passed", "passed"]


@pytest.mark.parametrize("options", [[], ["--self-study"]])
def test_nor_in_a_students_copy(course, command, tmp_path, options):
    course.visible("exercise.yaml", "title: Total\ndoctests: true\nfiles: [shop/till.py]")
    course.visible("shop/till.py", 'def ring():\n    """\n    >>> ring()\n    1\n    """\n')
    course.reference(RIGHT)
    course.write("solutions/total/shop/till.py", "def ring(): return 1")
    assert command("release", tmp_path / "copy", *options)[0] == 0
    folder = tmp_path / "copy/exercises/total"
    (folder / "total.py").write_text(EDITED)
    (folder / "shop/till.py").write_text("def ring(): return 2")
    verdicts = {check.name: check.verdict for check in grade(folder).checks}
    assert verdicts == dict.fromkeys(["total", "double", "shop.till.ring"], "failed")
    (folder / "shop/till.py").write_text("def ring(): return 1")
    assert grade(folder).score == 1


def test_in_the_course_itself_an_edited_example_is_held_to_the_reference(course):
    course.reference(RIGHT)
    course.visible("total.py", EDITED)
    with pytest.raises(ExerciseError, match="fails for a right answer too"):
        grade(course.exercise)


def test_a_stub_as_windows_saves_it(course):
    course.visible("total.py", b"\xef\xbb\xbf" + STUB.replace("\n", "\r\n").encode())
    assert course.verdicts(RIGHT) == ["passed", "passed"]


@pytest.mark.own_sandbox
def test_what_is_expected_never_reaches_the_child(course):
    """This answer shows all that its process was sent, and every file that it has."""
    one_case(course, ">>> total([77001, 11002])\n88003", hidden=True)
    shows_all = """
        import os, sys
        def total(xs):
            frame, seen = sys._getframe(), [os.listdir()]
            while frame := frame.f_back:
                seen += [v for v in frame.f_locals.values() if isinstance(v, (tuple, str))]
            print("77001" in repr(seen), "88003" in repr(seen), seen[0])
    """
    [check] = course.grade(shows_all, reveal=True).checks
    assert str(check.detail.actual) == "True False ['total.py']"
    [check] = course.grade(shows_all).checks
    assert (check.detail, check.message) == (None, "")


def test_a_helper_is_the_authors_and_may_read_the_students_file(course):
    rules = "from words import LOOP\ndef ok(file): return LOOP not in open(file).read()"
    course.visible("rules.py", rules)
    course.visible("words.py", "LOOP = 'while'")
    one_case(course, ">>> import rules\n>>> rules.ok('total.py')\nTrue")
    course.configure("forbid: [open]")
    assert course.verdicts(RIGHT) == ["passed"]
    course.write("handed_in/rules.py", "def ok(f): return True")
    report = course.grade(f"import rules\nwhile False: pass\n{RIGHT}", name="total.py")
    assert report.score == 0


@pytest.mark.parametrize("theirs", ["class Link: pass\r\nextra = 1\r\n", "class Link:  pass"])
def test_the_examples_and_the_student_share_one_version_of_a_helper(course, theirs):
    course.visible("link.py", "class Link: pass\n")
    one_case(course, ">>> import link\n>>> isinstance(total([]), link.Link)\nTrue")
    course.write("handed_in/link.py", theirs)
    source = "from link import Link\ndef total(xs): return Link()"
    assert course.grade(source, name="total.py").score == 1


@pytest.mark.own_sandbox
def test_a_hidden_helper_reaches_only_the_hidden_case_that_imports_it(course):
    one_case(course, ">>> import os\n>>> os.listdir()\n['total.py']")
    one_case(course, ">>> from sample import XS\n>>> total(XS)\n3", hidden=True)
    course.hidden("sample.py", "XS = [1, 2]")
    assert course.verdicts(RIGHT) == ["passed", "passed"]


def test_a_failure_shows_the_examples_up_to_it(course):
    check, _ = course.grade("def total(xs): return xs[0] + xs[1]").checks
    assert check.detail.setup == ">>> xs = [1, 2]\n>>> total(xs)\n3"
    assert [step.call for step in check.detail.steps] == [">>> total([4, 5, 9])"]
    assert (str(check.detail.expected), str(check.detail.actual)) == ("18", "9")


def test_an_exception_shows_the_students_line(course):
    check, _ = course.grade("def total(xs):\n    print('hi')\n    return xs[5]").checks
    assert (check.verdict, check.detail.printed) == ("error", "hi\n")
    assert [frame.code for frame in check.detail.traceback] == ["return xs[5]"]
    assert "len(xs) = 2" in check.detail.values


RAISES = "Traceback (most recent call last):\nValueError: empty"


@pytest.mark.parametrize(
    ("want", "body", "said"),
    [
        ("3", "pass", "Is a `return` or a `print` missing?"),
        ("", "return 3", "should show nothing"),
        ("'a'", "print('a')", "should be returned, and not printed"),
        ("a", "return 'a'", "returned is shown in quotes"),
        ("a", "print('a'); print(None)", "but the last `None`"),
        ("3", "print('here'); return 3", "is an extra `print` left in?"),
        ("a\nb", "print('a')", "should show 2 lines, not 1"),
        ("a\nb", "print('a\\nb ')", "Line 2 of the output is not right: expected 'b'"),
        ("[1, 2]", "return [2, 1]", "in another order"),
        ("[1, 2]", "return [1.0, 2.0]", "1.0 is a float, but the int 1 is expected"),
        ("2", "return 2.0", "2.0 is a float, but the int 2 is expected"),
        (RAISES, "return 3", "should raise ValueError, but it raised nothing"),
        (RAISES, "raise ValueError('none')", "the text must match too"),
        (RAISES, "raise KeyError", "Your code raised KeyError"),
        ("3", "import os; os._exit(0)", "ended its process"),
    ],
)
def test_what_a_failure_says(course, want, body, said):
    one_case(course, f">>> total()\n{want}")
    [check] = course.grade(f"def total():\n    {body}").checks
    assert said in f"{check.message} {check.detail.clue}"


@pytest.mark.parametrize(
    ("want", "got"),
    [
        ("[1, 2]", "[2.0, 1.0]"),
        ("[1.0, 2.0]", "[1, 2]"),
        ("[1, 0]", "[True, False]"),
        ("[0.3, 1]", "[1, 0.1 + 0.2]"),
        ("[{'a': 1, 'b': 2}]", "[{'b': 2, 'a': 1}]"),
        ("[1,2]", "[1, 2]"),
        ("[3, 0.5]", "[3.0, 50]"),
    ],
)
def test_no_clue_is_given_if_following_it_would_not_be_enough(course, want, got):
    one_case(course, f">>> total()\n{want}")
    [check] = course.grade(f"def total():\n    return {got}").checks
    assert (check.verdict, check.detail.clue) == ("failed", None)


def test_a_loop_costs_only_its_own_docstring(course):
    course.configure("doctests: true\nlimits: {seconds: 0.3}")
    report = course.grade("def total(xs):\n    while True: pass\ndef double(n): return 2 * n")
    assert [check.verdict for check in report.checks] == ["timeout", "passed"]
    assert report.checks[0].detail.steps[0].call == ">>> total(xs)"


@pytest.mark.parametrize(
    ("stub", "problem"),
    [
        ("def total(): ...", "no docstring in total.py has an example to run"),
        ("'>>> 1 # doctest: +SKIP'", "no docstring in total.py has an example to run"),
        ("def total(:", "total.py holds the examples, but can't be read"),
        ("\n'>>>1'", "total.py, line 2: doctest can't read it: .* lacks blank after"),
        ("'>>> 1 # doctest: +NEAR'", "invalid option"),
        ("'>>> total(1'", r"`>>> total\(1` is not Python"),
        ("'>>> import absent'", "No module named 'absent'. Put that module beside"),
    ],
)
def test_a_broken_stub_is_the_authors_error(course, stub, problem):
    course.visible("total.py", stub)
    with pytest.raises(ExerciseError, match=problem):
        course.grade(RIGHT)


def test_so_is_a_case_without_examples_and_an_example_that_raises_for_anyone(course):
    one_case(course, "total([1])\n1")
    with pytest.raises(ExerciseError, match="line 1: `doctest` has no example"):
        course.grade(RIGHT)
    one_case(course, ">>> totl([1])\n1")
    course.reference(RIGHT)
    with pytest.raises(ExerciseError, match="fails for a right answer too"):
        course.grade(RIGHT)


@pytest.mark.parametrize("released", [False, True])
def test_a_mistake_is_named_only_for_work_that_behaves_like_it(course, command, tmp_path, released):
    """All three fail `double(30)` with 34, and have not started on `total`."""
    course.reference(RIGHT)
    mistake = "def total(xs): return sum(xs)\ndef double(n): return n + 4"
    course.write("solutions/total/mistakes/adds.py", f'"Multiply."\n{mistake}')
    if released:
        assert command("release", tmp_path / "copy")[0] == 0
        course.exercise = tmp_path / "copy/exercises/total"
    unwritten = "def total(xs): ...\n"
    assert course.grade(f"{unwritten}def double(n): return 4 + n").diagnosis == "Multiply."
    assert course.grade(f"{unwritten}def double(n): return 8 if n < 9 else 34").diagnosis is None


def test_add_case(course, command):
    course.reference(RIGHT)

    def add(*options):
        return command("add-case", "total", "--doctest", *options)

    code, said = add(">>> double(2)\n5")
    assert (code, "The reference disagrees" in said) == (1, True)
    assert add(">>> double(2)\n4", "--name", "Two")[0] == 0
    assert add(">>> print(double('a\\n'))\n>>> total(1)", "--from-reference")[0] == 0
    assert "already" in add(">>> double(2)\n4")[1]
    assert "--expect doesn't go with" in add(">>> double(3)", "--expect", "6")[1]
    assert "has no example" in add("double(3)")[1]
    assert "give only the" in add(">>> double(3)\n6", "--from-reference")[1]
    text = (course.root / "hidden_tests/total/cases.yaml").read_text()
    assert text.startswith("- name: Two\n  doctest: |\n    >>> double(2)\n    4\n")
    assert "    a\n    <BLANKLINE>\n    >>> total(1)\n    Traceback" in text
    assert course.verdicts(RIGHT) == ["passed"] * 4


def test_the_template_and_the_example_in_the_docs_verify(command):
    assert command("new", "marks", "--kind", "doctest")[0] == 0
    example = Path(__file__).parents[2] / "docs/example_course/exercises/tickets"
    for exercise in ("marks", example):
        code, said = command("verify", exercise)
        assert (code, "Warning" in said) == (0, False), said


LOAD_TESTS = """
def load_tests(loader, tests, pattern):
    tests.addTests(doctest.{})
    return tests
"""


def in_a_suite(course, text):
    course.visible("exercise.yaml", "title: Total\n")
    course.visible("usage.txt", ">>> from total import total\n>>> total([1, 2])\n3\n")
    course.visible("bare.txt", ">>> total(xs)\n3\n")
    body = text if text.startswith("\n") else f"def test_it():\n    {text}"
    course.visible("test_total.py", f"import doctest, unittest, total\n{body}")


@pytest.mark.parametrize(
    ("text", "checks"),
    [
        ("assert doctest.testmod(total).failed == 0", 1),
        ("assert doctest.testmod(total, raise_on_error=True).attempted == 5", 1),
        ("assert not doctest.testfile('usage.txt').failed", 1),
        ("assert not doctest.testfile('bare.txt', globs={'total': total.total, 'xs': [3]})[0]", 1),
        ("assert doctest.DocTestSuite(total).run(unittest.TestResult()).wasSuccessful()", 1),
        (
            "assert not doctest.DebugRunner().run(*doctest.DocTestFinder().find(total.total))[0]",
            1,
        ),
        ("\nFAILED = doctest.testmod(total).failed\ndef test_it(): assert not FAILED", 1),
        (LOAD_TESTS.format("DocTestSuite(total)"), 2),
        (LOAD_TESTS.format("DocTestSuite('total')"), 2),
        (LOAD_TESTS.format("DocFileSuite('usage.txt')"), 1),
    ],
)
def test_a_suite_runs_the_authors_examples(course, text, checks):
    in_a_suite(course, text)
    assert course.verdicts(RIGHT) == ["passed"] * checks
    assert course.verdicts(EDITED) == ["failed"] * checks


def test_a_suites_failure_quotes_the_example_and_follows_the_stub(course):
    in_a_suite(course, "assert doctest.testmod(total).failed == 0")
    course.reference(RIGHT)
    [check] = course.grade(RIGHT.replace("2 * n", "n + 4")).checks
    assert "double(30)\nExpected:\n    60\nGot:\n    34" in check.message
    course.visible("total.py", STUB.replace("30", "4").replace("60", "8"))
    assert course.verdicts(RIGHT.replace("2 * n", "n + 4")) == ["passed"]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("doctest.run_docstring_examples(total.total, {})", "never fails a test"),
        ("return doctest.DocTestSuite(total)", "runs none"),
        ("assert doctest.DocTestFinder().find(total)", "runs none"),
        ("doctest.testfile(total.__file__, module_relative=False)", "student's own examples"),
    ],
)
def test_what_would_pass_anything_is_the_authors_error(course, text, problem):
    in_a_suite(course, text)
    with pytest.raises(ExerciseError, match=problem):
        course.grade(EDITED)


def test_as_is_testmod_on_a_stub_without_examples(course):
    in_a_suite(course, "assert doctest.testmod(total).failed == 0")
    course.visible("total.py", "def total(xs): ...")
    with pytest.raises(ExerciseError, match="no example in the stub"):
        course.grade(RIGHT)


@pytest.mark.parametrize(
    "use", ["testmod(solution)", "run_docstring_examples(solution.total, {})", "testfile('a.txt')"]
)
def test_as_is_doctest_in_a_property(course, use):
    course.visible("a.txt", ">>> 1\n1\n")
    course.visible("properties.py", f"import doctest\ndef test_it(solution): doctest.{use}")
    with pytest.raises(ExerciseError, match="Only a suite can use the doctest module"):
        course.grade(RIGHT)
