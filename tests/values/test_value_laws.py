"""What holds of every value, checked against slow and obvious rules."""

from collections import Counter, deque
from decimal import Decimal
from fractions import Fraction
from itertools import permutations

from hypothesis import given, settings
from hypothesis import strategies as st

from grader.values import wire
from grader.values.compare import difference
from grader.values.hashes import content_hash
from grader.values.show import highlight, show

scalars = st.one_of(
    st.none(),
    st.integers(),
    st.floats(),
    st.complex_numbers(),
    st.fractions(),
    st.decimals().filter(lambda number: not number.is_snan()),
    st.text(max_size=4),
    st.binary(max_size=2),
    st.dates(),
)
keys = st.recursive(
    scalars, lambda inner: st.tuples(inner, inner) | st.frozensets(inner, max_size=3), max_leaves=4
)


def ordered(inner):
    lists = st.lists(inner, max_size=3)
    dicts = st.dictionaries(scalars, inner, max_size=3)
    counters = st.text(max_size=4).map(Counter)
    return lists | lists.map(tuple) | lists.map(deque) | dicts | counters


values = st.recursive(
    keys, lambda inner: ordered(inner) | st.dictionaries(keys, inner, max_size=3), max_leaves=6
)
tolerances = st.sampled_from([None, 0, 0.5])


@given(values, tolerances)
def test_a_value_matches_its_copy(value, tolerance):
    copy = wire.copy(value)
    assert not difference([value, 1], [1, copy], tolerance, any_order=True)
    assert repr(wire.flatten(copy)) == repr(wire.flatten(value))
    assert show(copy) == show(value)
    assert content_hash(copy) == content_hash(value)


@given(st.recursive(scalars, ordered, max_leaves=8))
def test_a_value_without_sets_is_shown_as_python_shows_it(value):
    assert show(value, 10**6) == repr(value)


@given(values, st.integers(0, 40))
def test_a_cut_text_is_the_start_of_the_whole(value, limit):
    whole = show(value, 10**6)
    assert show(value, limit) == (whole if len(whole) <= limit else whole[:limit] + "…")


@given(values, values, tolerances)
def test_every_difference_can_be_worded_and_marked(expected, actual, tolerance):
    if found := difference(expected, actual, tolerance):
        assert str(found).endswith(".")
        assert all(highlight(expected, actual, found.path, found.actual_path))


def within_one(expected, actual):
    if isinstance(expected, tuple):
        return all(map(within_one, expected, actual))
    if isinstance(expected, frozenset):
        return can_pair(expected, actual)
    return abs(Fraction(expected) - Fraction(actual)) <= 1


def can_pair(expected, actual):
    orders = permutations(actual) if len(expected) == len(actual) else []
    return any(all(map(within_one, expected, order)) for order in orders)


def nudged(value, random):
    """Mostly within 1 of the value, and with numbers of any type."""
    if isinstance(value, tuple | frozenset):
        return type(value)(nudged(part, random) for part in value)
    kind = random.choice([int, float, Decimal, Fraction])
    return kind(value + random.choice([-1, 0, 1] * 4 + [2]))


small = st.integers(0, 4)
points = st.tuples(small, small)
crowds = st.one_of(
    st.lists(item, min_size=2, max_size=6)
    for item in (small, points, st.tuples(small, st.frozensets(points, max_size=2)))
)


@settings(max_examples=150)
@given(crowds, st.randoms(use_true_random=True))
def test_items_in_any_order_match_exactly_when_they_can_be_paired(expected, random):
    actual = [nudged(item, random) for item in expected]
    random.shuffle(actual)
    assert (not difference(expected, actual, 1, any_order=True)) == can_pair(expected, actual)
    ours, theirs = set(expected), set(actual)
    assert (not difference(ours, theirs, 1)) == can_pair(ours, theirs)
