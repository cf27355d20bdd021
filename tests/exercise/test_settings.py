"""The rules that an instructor can set in exercise.yaml."""

import pytest


def test_arguments_must_be_left_unchanged(course):
    emptying = "def total(xs):\n    return sum(xs.pop() for _ in list(xs))\n"
    assert course.grade(emptying).passed
    course.configure("keep_arguments: true")
    assert "changed its argument" in course.grade(emptying).checks[0].message
    assert course.grade(course.right).passed


@pytest.mark.parametrize(
    ("body", "allowed"),
    [
        ("return sum(sorted(xs))", False),
        ("xs.sort(); return sum(xs)", False),
        ("f = sorted; return sum(f(xs))", False),
        ("import builtins; return sum(builtins.sorted(xs))", False),
        ("from builtins import sorted as s; return sum(s(xs))", False),
        ("return sum(xs)  # not sorted(xs), nor xs.sort()", True),
        ("'sorted(xs)'; return sum(xs)", True),
        ("sorted = sort = xs; return sum(sorted or sort)", True),
        ("return sum(sorted for sorted in xs)", True),
    ],
)
def test_forbidden_names(course, body, allowed):
    course.configure("forbid: [sorted, .sort]")
    report = course.grade(f"def total(xs):\n    {body}\n")
    assert report.score == (3 if allowed else 0)
    assert allowed or "line 2" in report.notes[0]


@pytest.mark.parametrize(
    ("mark", "passed"), [(2, True), (2.5, False), ("60%", True), ("70%", False)]
)
def test_pass_mark(course, mark, passed):
    course.configure(f"pass_mark: {mark}")
    report = course.grade("def total(xs):\n    return sum(xs) % 100\n")
    assert (report.score, report.passed) == (2, passed)


def test_any_order(course):
    course.configure("any_order: true")
    course.only("""
        - {name: Free, input: {xs: [1, 2]}, expect: [2, 1]}
        - {name: Fixed, input: {xs: [1, 2]}, expect: [2, 1], any_order: false}
        - {name: Repeats count, input: {xs: [1, 1, 2]}, expect: [1, 2, 2]}
    """)
    assert course.verdicts("def total(xs):\n    return xs\n") == ["passed", "failed", "failed"]


def test_the_authors_own_comparison(course):
    course.only("""
        - {name: Case, input: {xs: [a]}, expect: A, compare: same_letters}
        - {name: Any item, input: {xs: [1, 2]}, expect: 2, compare: one_of}
    """)
    course.visible(
        "compare.py",
        """
        def same_letters(actual, expected):
            return actual.lower() == expected.lower()

        def one_of(actual, expected, input):
            return actual in input["xs"]
        """,
    )
    assert course.verdicts("def total(xs):\n    return xs[0]\n") == ["passed", "passed"]
    assert course.verdicts("def total(xs):\n    return 3\n") == ["failed", "failed"]
