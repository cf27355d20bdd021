"""A check that returns its verdict, or a share of its points."""

import pytest
from support.marks import first_is_quick, slow

from grader import ExerciseError

FIRST_ONLY = "def total(xs):\n    return sum(xs[:1])\n\ndef is_ok():\n    pass\n"
RIGHT = "def total(xs):\n    return sum(xs)\n\ndef is_ok():\n    return True\n"

# Each body passes RIGHT and fails FIRST_ONLY.
TELLING = [
    "return solution.total([1, 2]) == 3",
    "return solution.is_ok()",
    "if solution.total([1, 2]) == 3: return True",
    "if solution.total([1, 2]) != 3: return False",
    "return through_a_helper(solution)",
    "return int(solution.total([1, 2]) == 3)",
]
# And these pass both.
HARMLESS = [
    "return asserting_helper(solution)",
    "if solution.total([]): return True\n    assert solution.is_ok() in (None, True)",
    "solution.is_ok()\n    return",
]
HELPERS = """
def through_a_helper(solution):
    return solution.is_ok()

def asserting_helper(solution):
    assert solution.is_ok() in (None, True)
"""


@pytest.mark.parametrize("file", first_is_quick(["test_total.py", "rubric.py", "properties.py"]))
def test_what_a_check_returns_is_its_verdict(course, file):
    course.only()
    is_suite = file == "test_total.py"
    tests = [
        f"def test_{number}({'' if is_suite else 'solution'}):\n    {body}\n"
        for number, body in enumerate(TELLING + HARMLESS)
    ]
    course.visible(file, "import total as solution\n" * is_suite + HELPERS + "".join(tests))
    assert set(course.verdicts(RIGHT)) == {"passed"}
    report = course.grade(FIRST_ONLY)
    expected = ["failed"] * len(TELLING) + ["passed"] * len(HARMLESS)
    assert [check.verdict for check in report.checks] == expected
    assert report.checks[0].detail.assertion == TELLING[0]


@pytest.mark.slow
def test_unittest_and_hypothesis_can_return_false_too(course):
    course.only()
    course.visible(
        "test_total.py",
        """
        import unittest
        from unittest.mock import patch
        import numpy, pytest
        from total import total

        class Plain(unittest.TestCase):
            def test_plain(self):
                return total([1, 2]) == 3

            @patch("os.getlogin")
            def test_patched(self, _):
                return numpy.int64(total([1, 2])) == 3

            def test_hands_on(self):
                self.assertEqual(total([]), 0)
                return []

            def test_returns_an_assertion(self):
                return self.assertEqual(total([]), 0)

        class Waiting(unittest.IsolatedAsyncioTestCase):
            async def test_async(self):
                return total([1, 2]) == 3

        @pytest.mark.parametrize("xs", [[1], [1, 2]])
        def test_each(xs):
            return total(xs) == sum(xs)
        """,
    )
    course.visible(
        "properties.py",
        """
        from hypothesis import assume, given, strategies as st

        @given(xs=st.lists(st.integers()))
        def test_replayed(solution, xs):
            return solution.total(xs) == sum(xs)

        @given(xs=st.lists(st.integers()))
        def test_drawn_as_it_goes(solution, xs):
            assume(xs)
            return solution.total(xs) == sum(xs)
        """,
    )
    assert set(course.verdicts(RIGHT)) == {"passed"}
    passed = [check.name for check in course.grade(FIRST_ONLY).checks if not check.failed]
    assert passed == [
        "Plain.test_hands_on",
        "Plain.test_returns_an_assertion",
        "test_each[xs0]",
    ]


SHARE = """
    from grader import check

    @check(points=4)
    def test_share(solution):
        return sum(0.1 * (solution.total([n, n % 4]) == n + n % 4) for n in range(10))
"""


def test_a_rubric_item_earns_the_share_that_it_returns(course):
    course.only()
    course.hidden("rubric.py", SHARE)
    course.reference()
    report = course.grade(FIRST_ONLY)  # right for 0, 4 and 8
    assert (report.score, report.max_score, report.passed) == (1.2, 4, False)
    assert report.checks[0].shown_verdict == "partial"
    assert course.grade(course.right).checks[0].verdict == "passed"  # ten times 0.1 is all of it


@pytest.mark.parametrize(
    ("file", "value", "remedy"),
    [
        ("rubric.py", "3", "not the points themselves"),
        slow("rubric.py", "float('nan')", "from 0 to 1"),
        slow("rubric.py", "'An essay'", "no `criterion`"),
        slow("properties.py", "0.5", "only a function in rubric.py"),
        slow("properties.py", "False, 'Wrong'", "True or False"),
    ],
)
def test_a_value_that_is_no_verdict_gives_no_score(course, file, value, remedy):
    course.visible(file, f"def test_it(solution):\n    solution.total([])\n    return {value}\n")
    with pytest.raises(ExerciseError, match=remedy):
        course.grade(RIGHT)
    course.reference()
    with pytest.raises(ExerciseError, match=remedy):
        course.grade(RIGHT)


@pytest.mark.slow
def test_a_students_own_odd_value_is_only_a_failure(course):
    course.reference(RIGHT)
    course.visible("properties.py", "def test_it(solution):\n    return solution.is_ok()\n")
    assert course.verdicts(RIGHT.replace("True", "'yes'"))[2] == "failed"


MACHINE = """
    from hypothesis.stateful import RuleBasedStateMachine, rule

    class Adding(RuleBasedStateMachine):
        def __init__(self, solution):
            super().__init__()
            self.solution = solution

        @rule()
        def adds(self):
            return self.solution.total([1, 2]) == 3
"""
GIVEN = """
    from hypothesis import given, strategies as st
    from total import total

    @given(st.integers())
    def test_one(n):
        return total([n]) == n
"""


@pytest.mark.slow
@pytest.mark.parametrize(("file", "text"), [("properties.py", MACHINE), ("test_total.py", GIVEN)])
def test_a_value_that_hypothesis_refuses_is_no_students_zero(course, file, text):
    course.visible(file, text)
    with pytest.raises(ExerciseError, match="Use `assert`"):
        course.grade(RIGHT)


@pytest.mark.slow
def test_verify_accepts_checks_that_return(course, command):
    course.only()
    course.reference()
    course.write("solutions/total/mistakes/first.py", f'"""Add them all."""\n{FIRST_ONLY}')
    course.hidden("rubric.py", SHARE)
    course.visible("properties.py", f"def test_it(solution):\n    {TELLING[0]}\n")
    course.visible("test_total.py", f"import total as solution\ndef test_it():\n    {TELLING[0]}\n")
    result = command("verify", "total")
    assert result.code == 0, result.said
