import json

import pytest

PROPERTY = """
    from hypothesis import given, strategies as st

    def test_order_is_free(solution):
        assert solution.total([1, 2]) == solution.total([2, 1])

    @given(n=st.integers(0, 10**9))
    def test_single(solution, n):
        assert solution.total([n]) == n
"""


def graded(command, *args):
    return json.loads(command("total", "--json", *args)[1])


def test_passing_some_checks_is_no_score(course, command):
    course.configure("pass_mark: 50%")
    course.visible("total.py", "def total(xs): return xs[0]")
    code, said = command("total", "--only", "ONE num")
    assert code == 0 and 'Only "ONE num": 1 of 1 check passed, 2 left out.' in said
    assert not any(word in said for word in ("Score", "All ", "pass mark", "Three numbers"))
    report = graded(command, "--only", "one")
    assert (report["status"], report["score"], report["passed"]) == ("partial", None, False)
    assert set(graded(command)) - set(report) == {"pass_mark", "mistake", "behaviour"}
    assert command("total", "--only", "number")[0] == 1


def test_hidden_detail_needs_reveal(command):
    assert "88003" not in command("total", "--only", "big", "--json")[1]
    assert "88003" in command("total", "--only", "big", "--reveal")[1]


def test_no_match_suggests_names(command):
    code, said = command("total", "--only", "thre numbrs")
    assert code == 2 and "The nearest names are:\n  Three numbers" in said
    assert graded(command, "--only", " ")["status"] == "usage_error"


@pytest.mark.parametrize(
    ("returned", "verdict"), [("0", "skipped"), ("0 if sum(xs) < 99 else sum(xs)", "passed")]
)
def test_every_case_decides_whether_a_function_is_constant(course, command, returned, verdict):
    course.visible("properties.py", PROPERTY)
    course.visible("total.py", f"def total(xs): return {returned}")
    assert [c["verdict"] for c in graded(command, "--only", "order")["checks"]] == [verdict]


@pytest.mark.parametrize(("loops_below", "verdict"), [(9, "passed"), (10**9, "skipped")])
def test_earlier_timeouts_count_as_in_a_full_run(course, command, loops_below, verdict):
    course.configure("limits: {seconds: 0.1}")
    loop = f"while xs[0] < {loops_below}: pass"
    course.visible("total.py", f"def total(xs):\n    {loop}\n    return sum(xs)")
    assert [c["verdict"] for c in graded(command, "--only", "big")["checks"]] == [verdict]


def test_a_chosen_property_is_shrunk_after_other_failures(course, command):
    course.visible("properties.py", PROPERTY)
    course.visible("total.py", "def total(xs): return -len(xs) if xs[0] in (1, 5) else xs[0] % 999")
    [check] = graded(command, "--only", "single")["checks"]
    assert check["detail"]["steps"][0]["call"] in ("total([1])", "total([999])")
