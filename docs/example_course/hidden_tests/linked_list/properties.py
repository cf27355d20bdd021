from properties import nodes
from provided import linked


def test_long(solution):
    """A list of 50,000 nodes"""
    after = nodes(solution.reverse(linked(range(50_000))), 50_001)
    assert [node.value for node in after] == list(range(50_000))[::-1]
