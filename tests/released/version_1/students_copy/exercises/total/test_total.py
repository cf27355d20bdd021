from total import total


def test_empty():
    """An empty list"""
    assert total([]) == 0
