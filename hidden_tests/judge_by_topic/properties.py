from hypothesis import given
from hypothesis import strategies as st

from grader import check


@check(hint="Ten times the rows, at the same share, should leave less doubt.")
@given(agreed=st.integers(1, 200), disagreed=st.integers(0, 200))
def test_more_rows(solution, agreed, disagreed):
    """More rows bring the bound closer to the share"""
    total = agreed + disagreed
    few, many = solution.lower_bound(agreed, total), solution.lower_bound(10 * agreed, 10 * total)
    assert 0 < few < many < agreed / total
