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
