"""Shares, extra credit and questions, from an author's files to the report."""

SUITE = """
    import pytest
    from total import total

    @pytest.mark.points(3, question=2, extra=True)
    def test_empty():
        assert total([]) == 0
"""
RUBRIC = """
    from grader import check

    @check(points=4, question="Style", extra=True)
    def test_empty(solution):
        assert solution.total([]) == 0
"""


def test_a_check_of_any_kind_has_a_question_and_may_be_extra(course):
    course.only("""
        - {name: Plain, input: {xs: [1]}, expect: 1, question: 1.10}
        - {name: More, input: {xs: [2]}, expect: 2, points: 2, extra: true}
    """)
    course.visible("rubric.py", RUBRIC)
    course.hidden("test_total.py", SUITE)
    report = course.grade(course.right)
    rows = [
        (each.question, each.score, each.max_score, each.extra_points) for each in report.checks
    ]
    assert rows == [("1.10", 1, 1, 0), (None, 2, 0, 2), ("Style", 4, 0, 4), ("2", 3, 0, 3)]
    assert (report.score, report.max_score) == (10, 1)


def test_extra_credit_is_not_needed_to_pass(course, command):
    course.only("""
        - {name: More, input: {xs: [1, 2]}, expect: 3, extra: true, question: Q1}
        - {name: One, doctest: ">>> total([1])\\n1", question: Q1, all_or_nothing: true}
    """)
    course.visible("total.py", "def total(xs):\n    return xs[0]\n")
    result = command("total")
    assert result.code == 0
    assert "Score 1/1" in result.said and 'For extra credit, try "More"' in result.said
    course.visible("total.py", course.right)
    assert "Score 2/1" in command("total").said


def test_only_chooses_a_question_and_keeps_its_verdicts(course, command):
    course.only("""
        - {name: One, doctest: ">>> total([1])\\n1", question: Q1, all_or_nothing: true}
        - {name: Two, doctest: ">>> total([1, 2])\\n3", question: Q1}
        - {name: Not Q1, doctest: ">>> total([2])\\n2", question: Q2}
    """)
    course.visible("total.py", "def total(xs):\n    return xs[0]\n")
    assert "0 of 2 checks passed, 1 left out" in command("total", "--only", "q1").said
    assert "0 of 1 check passed" in command("total", "--only", "One").said


def test_thirds_reach_a_whole_pass_mark(course):
    course.configure("pass_mark: 1")
    case = "- {{name: N{0}, input: {{xs: [{0}]}}, expect: {0}, points: 0.3333333333333333}}\n"
    course.only("".join(map(case.format, range(3))))
    report = course.grade(course.right)
    assert (report.score, report.max_score, report.passed) == (1, 1, True)
