"""The steps of the programs that test_mirror_programs.py generates. Either side can do each."""

import copy
from collections import OrderedDict, defaultdict, deque

from provided import Node

kept = []


def is_array(value):
    return type(value).__name__ == "ndarray"


def parts(value):
    if isinstance(value, Node):
        return [value.value, value.rest]
    if isinstance(value, dict):
        return [part for item in value.items() for part in item]
    if isinstance(value, set):
        return sorted(value)
    return list(value) if isinstance(value, list | tuple | deque) else []


def forget():
    kept.clear()


def make(n, inner):
    kinds = [
        lambda: [inner, n, inner],
        lambda: {"k": inner, n: [n]},
        lambda: {n, n + 1},
        lambda: (n, inner, []),
        lambda: deque([inner], 3),
        lambda: OrderedDict(a=inner, b=n),
        lambda: defaultdict(list, a=inner),
        lambda: Node(n, inner),
        lambda: [[n]] * 2,
    ]
    return kinds[n % len(kinds)]()


def make_array(n, _):
    import numpy as np

    return np.arange(n, n + 12).reshape(3, 4) if n % 2 else np.full(6, n)


def part(n, value):
    if is_array(value):
        return [value[::-1], value.T, value[1:] if len(value) > 1 else value[:]][n % 3]
    inside = parts(value)
    return inside[n % len(inside)] if inside else value


def put(n, into, value):
    if is_array(into):
        into[n % len(into)] = n
    elif isinstance(into, Node):
        into.rest = value
    elif isinstance(into, dict):
        into[n % 4] = value
    elif isinstance(into, set):
        into.add(n)
    elif isinstance(into, list):
        into.insert(n % (len(into) + 1), value)
    elif isinstance(into, deque):
        into.append(value)


def remove(n, value):
    if isinstance(value, dict) and value:
        del value[list(value)[n % len(value)]]
    elif isinstance(value, list | deque) and value:
        del value[n % len(value)]
    elif isinstance(value, set):
        value.discard(n)


def turn(_, value):
    if isinstance(value, list | deque):
        value.reverse()
    elif isinstance(value, OrderedDict) and value:
        value.move_to_end(next(iter(value)))


def shallow(_, value):
    return copy.copy(value)


def keep(_, value):
    kept.append(value)


def recall(n, _):
    return kept[n % len(kept)] if kept else None


def change_kept(n, value):
    put(n, recall(n, None), value)


def call(n, step, value):
    put(n, value, n)
    result = step(n, value)
    put(n + 1, result, value)
    return result


def picture(values):
    """All that the values hold, with a number for each changeable object."""
    found, lines = [], []

    def name(value):
        if isinstance(value, tuple):
            return [*map(name, value)]
        if value is None or isinstance(value, int | str):
            return value
        if not any(value is each for each in found):
            found.append(value)
        return f"#{next(number for number, each in enumerate(found) if each is value)}"

    lines.append([*map(name, values)])
    for value in found:
        content = value.tolist() if is_array(value) else [*map(name, parts(value))]
        lines.append([type(value).__name__, content])
    return lines
