"""Values survive the wire, and anything else is refused cleanly."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.values import VALUE_TYPES, ValueType, load_deferred_types, type_name, wire
from grader.values.compare import Difference, difference
from grader.values.show import show

keys = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.integers(-(2**200), 2**200),
    st.floats(),
    st.text(st.characters()),
    st.binary(),
    st.dates(),
    st.times(),
    st.datetimes(),
    st.timedeltas(),
    st.fractions(),
    st.decimals(allow_nan=False),
)
values = st.recursive(
    keys,
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(keys, inner),
    max_leaves=10,
)
load_deferred_types()
tags = st.sampled_from([*wire._BUILDERS, *VALUE_TYPES, "Ref", "os.system"])
scalars = st.none() | st.integers() | st.floats() | st.text(max_size=5)
tagged = st.recursive(
    scalars, lambda inner: st.builds(lambda t, r: [t, *r], tags, st.lists(inner)), max_leaves=8
)


def received(body):
    return [wire.revive(part) for part in wire.unpack(body)]


def crossed(value):
    return received(wire.pack(wire.flatten(value))[wire.HEADER.size :])[0]


@given(values)
def test_values_round_trip(value):
    assert repr(crossed(value)) == repr(value)


@given(st.sets(st.integers() | st.text() | st.frozensets(st.integers(), max_size=2), max_size=5))
def test_sets_round_trip(value):
    assert crossed(value) == value


def test_two_lone_surrogates_stay_two():
    assert len(crossed("\ud83d" + "\ude00")) == 2


@given(st.binary().filter(lambda body: not body.lstrip().startswith(b"[")))
def test_arbitrary_bytes_are_refused(body):
    with pytest.raises(wire.WireError):
        received(body)


@given(tagged | values.map(wire.flatten), st.integers(0, 60), st.binary(max_size=2))
def test_a_forged_or_damaged_message_is_plain_data_or_refused(flat, at, junk):
    body = wire.pack(flat)[wire.HEADER.size :]
    with suppress(wire.WireError):
        value = received(body[:at] + junk + body[at:])
        assert len(crossed(value)) == len(value)


@pytest.mark.parametrize(
    "body",
    [
        b"[" * 100_000,
        b"[" + b'["list",' * 300 + b"1" + b"]" * 301,
        b'[["builtins.bytes",99999999999]]',
        b'[["decimal.Decimal","1e999999999"]]',
        b'[["os.system","true"]]',
        b'[{"a":1}]',
    ],
    ids=range(6),
)
def test_hostile_messages_are_refused(body):
    with pytest.raises(wire.WireError):
        received(body)


class Grid:
    def __init__(self, *cells):
        self.cells = cells


def test_a_registered_type_crosses_compares_and_shows_itself(monkeypatch):
    def first_difference(expected, actual, tolerance, any_order):
        return None if expected.cells == actual.cells else Difference(lambda: "the cells differ")

    grid = ValueType(
        lambda value: value.cells, Grid, difference=first_difference, show=lambda *_: "<grid>"
    )
    monkeypatch.setitem(VALUE_TYPES, type_name(Grid), grid)
    assert not difference([Grid(1, 2)], crossed([Grid(1, 2)]))
    assert str(difference([Grid(1)], [Grid(2)])) == "At [0]: the cells differ."
    assert show({"a": [Grid(1)]}) == "{'a': [<grid>]}"


def test_a_set_is_shown_in_order():
    assert show([{"b", "c", "a"}, frozenset({10, 9})]) == "[{'a', 'b', 'c'}, frozenset({9, 10})]"
