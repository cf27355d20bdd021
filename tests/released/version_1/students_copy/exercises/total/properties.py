from hypothesis import given, settings
from hypothesis import strategies as st


@settings(max_examples=10)
@given(n=st.integers(1, 100))
def test_refund(solution, n):
    """A refund cancels a sale"""
    assert solution.total([n, -n]) == 0
