import pytest

from grader import ExerciseError

CASES = """
    - {name: Mean, variable: mean, expect: 3.5, why: (3 + 4) / 2}
    - {name: Near, variable: near, expect: 10, tolerance: 0.5}
    - {name: Shops, variable: shops, expect: [north, south], any_order: true}
    - {name: Even, variable: even, expect: 2, compare: same_parity}
    - {name: Nothing, variable: nothing, expect: null}
"""


@pytest.fixture
def course(course):
    course.visible("exercise.yaml", "title: Total")
    course.only(CASES)
    course.visible("compare.py", "def same_parity(a, b): return a % 2 == b % 2")
    return course


def test_right_values_pass(course):
    source = "mean = 7 / 2\nnear = 10.4\nshops = ['south', 'north']\neven = 8\nnothing = None"
    assert course.verdicts(source) == ["passed"] * 5


def test_each_failure_says_what_is_wrong(course):
    report = course.grade("mean = 3\nnear = ...\nshops = object()\neven = 7")
    assert [check.message for check in report.checks] == [
        "Expected 3.5, but got 3.",
        "`near` is not answered yet: it is still `...`.",
        "`shops` holds an object of type object, which is not plain data.",
        "The exercise's comparison did not accept your result.",
        "Your file doesn't define nothing.",
    ]
    assert report.checks[0].detail.variable == "mean"
    assert report.score == 0


@pytest.mark.parametrize("setting", ["", "classes: Cart"])
def test_a_function_that_returns_dots_is_not_answered_yet(course, setting):
    course.configure(setting)
    course.only("- {name: One, input: {xs: [1]}, expect: 1}")
    [check] = course.grade("def total(xs): return ...").checks
    assert check.message == "This is not answered yet: your function returns `...`."


def test_a_variable_is_read_before_a_call_can_change_it(course):
    course.configure("process: submission")
    course.only("""
        - {name: Call, input: {xs: [1]}, expect: 1}
        - {name: Start, variable: seen, expect: []}
    """)
    source = "seen = []\ndef total(xs):\n    seen.extend(xs)\n    return sum(xs)"
    assert course.verdicts(source) == ["passed"] * 2


@pytest.mark.parametrize(
    "case, problem",
    [
        ("{name: A, variable: x}", "`expect` is missing"),
        ("{name: A, variable: x, input: {}, expect: 1}", "unknown key `input`"),
        ("{name: A, variable: x.y, expect: 1}", "`variable` can't be 'x.y'"),
    ],
)
def test_a_faulty_case_is_the_authors_error(course, case, problem):
    course.only(f"- {case}")
    with pytest.raises(ExerciseError, match=problem):
        course.grade("x = 1")
