"""Whatever an author sets has an effect, or is refused with the remedy."""

import shutil

import pytest
from support.marks import slow

from grader import ExerciseError, check
from grader.course import load_exercise

TEST = "def test_it():\n    assert total([]) == 0\n"
ITEM = "def test_it(solution):\n    assert solution.total([]) == 0\n"
CALL = "name: A, input: {xs: []}"


@pytest.mark.parametrize(
    ("settings", "case", "said"),
    [
        ("", f"{CALL}, raises: ValueError, tolerance: 0.1", "`tolerance` has no effect beside"),
        ("", f"{CALL}, raises: ValueError, compare: near", "`compare` has no effect beside"),
        ("", f"{CALL}, expect: [1], any_order: true, compare: near", "`near` alone compares"),
        ("compare: near", f"{CALL}, expect: 1, tolerance: 0.1", "`near` alone compares"),
        ("", "name: A, variable: x, expect: 1, tolerance: 1, compare: near", "`near` alone"),
        ("", f"{CALL}, expect: 'Mean 3.33', tolerance: 0.1", "no effect on text"),
        ("", f"{CALL}, expect: {{a: [1, 2]}}, any_order: true", "only an outermost list"),
        ("", f"{CALL}, expect: 0, extra: true, points: 0", "earns nothing"),
        ("", "name: A, doctest: '>>> 1', extra: true, points: 0", "earns nothing"),
        ("any_order: true", "name: A, doctest: '>>> 1'", "`any_order` applies only to"),
        ("compare: near", "name: A, doctest: '>>> 1'", "`compare` applies only to"),
        ("compare: near\nany_order: true", f"{CALL}, expect: 0", "`near` alone compares"),
        ("keep_arguments: true", "name: A, doctest: '>>> 1'", "`keep_arguments` applies only"),
    ],
)
def test_a_key_with_no_effect_is_refused(course, settings, case, said):
    course.configure(settings)
    course.only(f"- {{{case}}}")
    with pytest.raises(ExerciseError, match=said):
        load_exercise(course.exercise)


def test_a_needless_key_may_stay(course):
    course.configure("any_order: true")
    course.only(f"""
        - {{{CALL}, raises: ValueError}}
        - {{{CALL}, expect: [], tolerance: 0.1}}
        - {{{CALL}, expect: null, any_order: true}}
    """)
    assert len(load_exercise(course.exercise).cases) == 3


@pytest.mark.parametrize(
    ("name", "said"),
    [("exercise.yaml", "Put its settings in"), ("rubrics.py", "Call it rubric.py")],
)
def test_a_file_that_is_never_read_is_refused(course, name, said):
    course.hidden(name, "")
    with pytest.raises(ExerciseError, match=said):
        load_exercise(course.exercise)


def test_a_misspelt_folder_of_hidden_checks_is_refused(course):
    stray = (course.root / "hidden_tests/total").rename(course.root / "hidden_tests/Totals")
    with pytest.raises(ExerciseError, match="Call it hidden_tests/total"):
        load_exercise(course.exercise)
    stray.rename(stray.with_name("total2"))
    assert len(load_exercise(course.exercise).cases) == 2


@pytest.mark.parametrize(
    ("use", "said"),
    [
        (lambda f: check(f), "needs brackets"),
        (lambda f: check(points=True), "must be a number"),
        (lambda f: check(points=0, extra=True), "earns nothing"),
        (lambda f: check(extra="no"), "True or False"),
        (lambda f: check(question=["Q1"]), "a name such as"),
        (lambda f: check(question=1.10), "in quotes"),
        (lambda f: check(criterion=" "), "is empty"),
    ],
)
def test_check_refuses_what_it_would_drop(use, said):
    with pytest.raises((TypeError, ValueError), match=said):
        use(lambda: None)


@pytest.mark.parametrize(
    ("file", "text", "said"),
    [
        ("rubric.py", "@check(points=2)\n" + ITEM.replace("test_", ""), "Start its name with"),
        slow("rubric.py", "@check(points=2)\n@check(hint='Add.')\n" + ITEM, "only one @check"),
        slow("rubric.py", ITEM + ITEM, "replaces the check of that name on line 4"),
        slow("rubric.py", "@pytest.mark.points(2)\n" + ITEM, "points has no effect here"),
        slow("rubric.py", "pytestmark = pytest.mark.points(2)\n" + ITEM, "`pytestmark`"),
        slow("properties.py", "class TestIt:\n    def test_it(self): ...\n", "would never run"),
        slow(
            "rubric.py",
            "from hypothesis import given, strategies as st\n@check(criterion='Clear')\n"
            "@given(x=st.none())\ndef test_it(x): ...\n",
            "Remove @given",
        ),
        slow("rubric.py", "import functools\n@functools.cache\n" + ITEM, "would never run"),
        slow(
            "test_total.py",
            "def timed(f): return lambda: f()\n@timed\n@pytest.mark.points(2)\n" + TEST,
            "the points of `test_it` are lost",
        ),
        ("test_total.py", "@pytest.mark.point(2)\n" + TEST, "mark.point has no effect"),
        slow("test_total.py", "@pytest.mark.weight(2)\n" + TEST, "mark.weight has no effect"),
        slow("test_total.py", "@pytest.mark.hidden\n" + TEST, "Move the test to hidden_tests"),
        slow("test_total.py", "@pytest.mark.points\n" + TEST, "needs the points"),
        slow("test_total.py", "@pytest.mark.question('a', points=2)\n" + TEST, "takes a name"),
        slow("test_total.py", "@check(criterion='Clear')\n" + TEST, "Move it to rubric.py"),
        slow("test_total.py", "@check(points=3)\n@pytest.mark.points(2)\n" + TEST, "has both"),
        slow(
            "test_total.py",
            "@check(question='a')\n@pytest.mark.question('b')\n" + TEST,
            "two different questions",
        ),
        slow(
            "test_total.py",
            "@check(points=2)\nclass TestIt:\n    def test_it(self): assert total([]) == 0\n",
            "Put it on each test",
        ),
        slow(
            "test_total.py",
            TEST + "@pytest.mark.points(2)\ndef tset_more(): ...\n",
            "tset_more is given points",
        ),
    ],
)
def test_python_with_no_effect_is_refused(course, file, text, said):
    own = "from total import total" if file == "test_total.py" else "import math"
    course.visible(file, f"import pytest\nfrom grader import check\n{own}\n{text}")
    with pytest.raises(ExerciseError, match=said):
        course.grade(course.right)


@pytest.mark.slow
def test_a_copy_from_an_older_version_grades_as_it_did(course):
    course.configure("forbid: [np, list.sort]")
    course.only(f"""
        - {{{CALL}, expect: 0, tolerance: 0.1, compare: near}}
        - {{name: B, input: {{xs: 1}}, raises: TypeError, tolerance: 0.1}}
    """)
    course.visible("compare.py", "def near(got, wanted):\n    return got == wanted")
    course.visible("property.py", "")
    top = "import pytest\nfrom grader import check\n"
    course.visible("rubric.py", f"{top}{ITEM}@check(points=4)\n@check(hint='Add.')\n{ITEM}")
    marks = "@pytest.mark.weight(3)\n@check(points=5)\n@pytest.mark.points(2)\n"
    course.visible("test_total.py", f"{top}from total import total\n{marks}{TEST}")
    course.visible(".release.json", "{}")
    for secrets in ("hidden_tests", "solutions"):
        shutil.rmtree(course.root / secrets, ignore_errors=True)
    report = course.grade(course.right)
    assert (report.score, report.max_score) == (8, 8)


@pytest.mark.parametrize("verdict", ["False, 'Too low'", slow("0.5"), slow("'Too low'")])
def test_a_comparison_that_would_pass_anything_is_refused(course, verdict):
    course.only(f"- {{{CALL}, expect: 0, compare: near}}")
    course.visible("compare.py", f"def near(got, wanted):\n    return got == wanted or ({verdict})")
    with pytest.raises(ExerciseError, match="Return True or False"):
        course.grade("def total(xs):\n    return -1\n")
