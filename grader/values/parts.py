"""What a container holds."""

from collections import deque
from collections.abc import Iterable
from itertools import chain
from typing import Any

SEQUENCES = list, tuple, deque
SETS = set, frozenset
CONTAINERS = *SEQUENCES, *SETS, dict, slice


def parts_of(container: Any) -> Iterable[Any]:
    """In its own order. Each key of a dict is followed by its value."""
    if isinstance(container, dict):
        return chain.from_iterable(container.items())
    if isinstance(container, slice):
        return container.start, container.stop, container.step
    items: Iterable[Any] = container
    return items
