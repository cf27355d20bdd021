"""Deep and wide values, which test_cost.py runs under limits. Takes a name and a seed."""

import random
import sys
from collections import Counter, OrderedDict, deque
from decimal import Decimal
from functools import reduce

import pytest

from grader.values import wire
from grader.values.compare import difference
from grader.values.hashes import content_hash, value_hash
from grader.values.show import highlight, show

WIDTH = 3000
HASHABLE = [
    lambda inner: (inner,),
    lambda inner: frozenset({inner}),
    lambda inner: frozenset({inner, "it's", 0.5}),
]
UNHASHABLE = [
    lambda inner: [0, inner],
    lambda inner: deque([inner]),
    lambda inner: {"a": inner},
    lambda inner: {0.5: inner, 1.5: None},
    lambda inner: Counter({"a": inner}),
    lambda inner: OrderedDict(a=inner),
]


def nest(wrappers, core):
    return reduce(lambda inner, wrap: wrap(inner), wrappers, core)


def crossed(value):
    [flat] = wire.unpack(wire.pack(wire.flatten(value))[wire.HEADER.size :])
    return wire.revive(flat)


def check(expected, right, wrong, **rules):
    """All that a case does with a right result and with a wrong one."""
    right, wrong = crossed(right), crossed(wrong)
    assert not difference(expected, right, **rules)
    found = difference(expected, wrong, **rules)
    assert found and len(str(found)) < 1000
    ours, theirs = highlight(expected, wrong, found.path, found.actual_path)
    assert max(len(str(ours)), len(str(theirs)), len(show(wrong, 400))) < 500
    assert content_hash(right) != content_hash(wrong)
    assert value_hash(right) != value_hash(wrong)


def deep(rng):
    depth = wire.MAX_DEPTH
    nestings = [[wrap] * depth for wrap in HASHABLE + UNHASHABLE]
    for inner in rng.sample(range(depth), 5):
        nestings.append(rng.choices(HASHABLE, k=inner) + rng.choices(UNHASHABLE, k=depth - inner))
    for wrappers in nestings:
        check(*(nest(wrappers, core) for core in (0.3, 0.1 + 0.2, 0.4)))
    near_keys = [lambda inner: {0.1 + 0.2: inner}] * depth
    expected = nest([lambda inner: {0.3: inner}] * depth, 1)
    check(expected, nest(near_keys, 1), nest(near_keys, 2))
    # Near enough to be tried at every level, and still wrong.
    check(*(nest([HASHABLE[2]] * depth, core) for core in (1, 1.05, 1.11)), tolerance=0.1)


def deep_and_wide(rng):
    numbers = [rng.random() for _ in range(WIDTH)]
    cores = numbers, [number + 1e-12 for number in numbers], [*numbers[1:], 2]
    check(*(nest([HASHABLE[2]] * 199, frozenset(core)) for core in cores))


def wide(rng):
    makers = [
        lambda n, error: n * 1e-6 + error,
        lambda n, error: (n // 70 + error, n % 70 - error),
        lambda n, error: (str(n), 1 + error),
        lambda n, error: 10**30 + n,
        lambda n, error: frozenset({n + 0.5 + error, -n - 1}),
    ]
    for make in makers:
        expected = [make(n, 0) for n in range(WIDTH)]
        right = [make(n, rng.uniform(-1e-3, 1e-3)) for n in rng.sample(range(WIDTH), WIDTH)]
        wrong = [make(-7, -7), *right[1:]]
        check(expected, right, wrong, tolerance=1e-3, any_order=True)
    expected = {n / 10: n for n in range(WIDTH)}
    right = {n * 0.1: n for n in range(WIDTH)}
    check(expected, right, {**right, 3 * 0.1: -1})
    check(set(expected), set(right), {key + 1e-3 for key in right})


def huge(rng):
    number = rng.getrandbits(8_000_000)
    check(Decimal(1), 1, number, tolerance=0.5)
    check(Decimal("NaN"), float("nan"), number)
    check({"e"}, {"e"}, {"e" + "\u0301\u0316" * 200_000})
    with pytest.raises(wire.WireError, match="too large"):
        wire.revive(["builtins.range", 0, *map(wire.flatten, (number << 8_000_000, number))])


def shared(rng):
    for wrap in (lambda x: [x, x], lambda x: {1: x, 2: [x]}, lambda x: [x] * rng.randint(50, 999)):
        value = nest([wrap] * 40, 0)
        assert len(show(value, 400)) == 401
        with pytest.raises(wire.WireError, match="larger than 8 MB"):
            wire.flatten(value)


if __name__ == "__main__":
    globals()[sys.argv[1]](random.Random(sys.argv[2]))
