from hypothesis import given
from hypothesis import strategies as st
from provided import linked


def nodes(first, most):
    """Return the nodes in order. It stops after `most`, since a wrong answer may have a cycle."""
    found = []
    while first is not None and len(found) < most:
        found.append(first)
        first = first.next
    return found


@given(values=st.lists(st.integers(), min_size=1))
def test_same_nodes(solution, values):
    """The same nodes come back, in the other order"""
    before = nodes(linked(values), len(values))
    after = nodes(solution.reverse(before[0]), len(values) + 1)
    assert after == before[::-1], "Relink the nodes that you were given."
