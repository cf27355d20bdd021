class Node:
    def __init__(self, value, next=None):
        self.value, self.next = value, next


def linked(values):
    """Return the first node of a list of these values."""
    first = None
    for value in reversed(values):
        first = Node(value, first)
    return first
