"""NumPy's and pandas' values survive the wire, and forged ones are harmless."""

import random
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from array_samples import ARRAYS, COLUMNS, FRAMES, INDEXES, SCALARS
from hypothesis import given, settings
from hypothesis.extra import numpy as numpy_strategies

from grader.exercise.yaml.writing import read_value
from grader.values import wire
from grader.values.arrays.cells import sort_of
from grader.values.arrays.tables import table
from grader.values.compare import difference
from grader.values.hashes import content_hash, value_hash
from grader.values.show import show


def crossed(value):
    flat = wire.flatten(value)
    copy = wire.revive(wire.unpack(wire.pack(flat)[wire.HEADER.size :])[0])
    assert type(copy) is type(value)
    assert wire.flatten(copy) == flat  # or an untouched argument would count as changed
    return copy


@pytest.mark.parametrize("name", ARRAYS)
def test_arrays_round_trip(name):
    copy = crossed(ARRAYS[name])
    assert (repr(copy), copy.dtype) == (repr(ARRAYS[name]), ARRAYS[name].dtype)
    assert copy.flags.writeable


@settings(max_examples=60)
@given(numpy_strategies.arrays(numpy_strategies.scalar_dtypes(), numpy_strategies.array_shapes()))
def test_any_array_keeps_its_bytes(array):
    copy = crossed(array)
    assert (copy.dtype, copy.shape, copy.tobytes()) == (array.dtype, array.shape, array.tobytes())


@pytest.mark.parametrize("name", COLUMNS)
def test_series_round_trip(name):
    series = pd.Series(COLUMNS[name], name=name)
    pd.testing.assert_series_equal(crossed(series), series)


@pytest.mark.parametrize("name", INDEXES)
def test_indexes_round_trip(name):
    pd.testing.assert_index_equal(crossed(INDEXES[name]), INDEXES[name], exact=True)
    assert repr(crossed(INDEXES[name])) == repr(INDEXES[name])  # with its frequency


@pytest.mark.parametrize("name", FRAMES)
def test_frames_round_trip(name):
    pd.testing.assert_frame_equal(crossed(FRAMES[name]), FRAMES[name], check_index_type=True)


def test_scalars_and_dtypes_round_trip():
    assert [repr(crossed(each)) for each in SCALARS] == list(map(repr, SCALARS))


def test_every_column_of_a_copy_can_be_written_to():
    frame = crossed(FRAMES["every dtype"].drop(columns=["sparse", "lists"]))
    for place in range(frame.shape[1]):
        frame.iloc[0, place] = frame.iloc[2, place]
    assert frame["ints"].tolist() == [3, 2, 3]


def test_a_hundred_thousand_rows_fit():
    rows = 100_000
    columns = {f"number {n}": np.arange(rows) / 7 for n in range(20)}
    columns |= {f"text {n}": ["twenty letters, or so"] * rows for n in range(8)}
    assert wire.size_without_bulk(wire.pack(wire.flatten(pd.DataFrame(columns)))) < 10_000


@pytest.mark.parametrize(
    "make",
    [
        lambda: np.broadcast_to(0.0, 10**12),
        lambda: np.empty((10**12, 0)),
        lambda: pd.RangeIndex(10**12),
        lambda: [np.zeros(2**20)] * 7,
    ],
)
def test_what_is_too_large_is_refused_or_left_as_a_handle(make):
    with pytest.raises(wire.NoCopy, match="over 48 MB of arrays"):
        wire.flatten(make())
    assert "handle" in wire.flatten(make(), lambda _: "handle", handles=True)


def array(dtype, shape, *content):
    return ["numpy.ndarray", dtype, ["tuple", *shape], "C", True, *content]


ZEROS = wire.to_bulk(bytes(8))
RANGE = ["pandas.RangeIndex", 0, 40_000_000, 1, None]
COLLIDING = wire.flatten(pd.Index(np.arange(5000)[::-1].copy()))

FORGED = {
    "bytes as pointers": array("|O", [1], ZEROS),
    "pointers in a record": array(["list", ["tuple", "a", "|O"]], [1], ZEROS),
    "a unit of no time": array("<m8[0s]", [1], ZEROS),
    "no such character": array("<U2", [1], wire.to_bulk(b"\xff" * 8)),
    "more cells than bytes": array("<f8", [1000], ZEROS),
    "endless empty rows": array("<f8", [10**15, 0], wire.to_bulk(b"")),
    "a negative length": array("<f8", [-1], ZEROS),
    "many long ranges": ["list", RANGE, RANGE],
    "a path as a time zone": ["pandas.Timestamp", 0, "s", "dateutil//etc/passwd"],
    "categories that may collide": ["pandas.CategoricalDtype", COLLIDING, False],
    "a label past its level": [
        "pandas.MultiIndex",
        ["list", None],
        ["list", wire.flatten(pd.Index([1]))],
        wire.flatten(np.array([5])),
    ],
}


@pytest.mark.parametrize("name", FORGED)
def test_forgeries_are_refused(name):
    with pytest.raises(wire.WireError):
        wire.revive(FORGED[name])


def test_only_what_lies_in_a_string_counts_as_an_arrays_data():
    assert wire.bulk_size(wire.pack('"base64:', *[1] * 1000, "base64:")) == 0
    assert wire.bulk_size(wire.pack(wire.to_bulk(bytes(3000)))) > 4000


def places_in(flat):
    for index, part in enumerate(flat):
        yield flat, index
        if type(part) is list:
            yield from places_in(part)


def damaged(chance, values, spares):
    flat = wire.flatten(chance.choice(values))
    holder, index = chance.choice(list(places_in(flat)))
    if str(holder[index]).startswith("base64:") and chance.random() < 0.7:
        holder[index] = wire.to_bulk(chance.randbytes(len(wire.from_bulk(holder[index]))))
    else:
        holder[index] = chance.choice(spares)
    return flat


@pytest.mark.filterwarnings("ignore")
def test_a_damaged_value_is_refused_or_can_be_compared_hashed_and_shown(rounds=500, seed=0):
    chance = random.Random(seed)
    values = [*ARRAYS.values(), *INDEXES.values(), *SCALARS]
    values += [pd.DataFrame({"a": column}) for column in COLUMNS.values()]
    values += [
        pd.DataFrame({"a": [1, 2, 3]}, index[:3]) for index in INDEXES.values() if len(index) > 2
    ]
    spares = [holder[index] for value in values for holder, index in places_in(wire.flatten(value))]
    spares += [-1, 2**62, -(2**62), 1.5, None, "", ["list"]] * 20
    written = (
        "!array [1, 2, 3]",
        "!frame {a: [1, 2, 3]}",
        "!frame {data: {a: [1, 2, 3], i: [x, y, z]}, index: i}",
    )
    expected = [read_value(text, "") for text in written]
    revived = []
    for _ in range(rounds):
        with suppress(wire.WireError):
            revived.append(wire.revive(damaged(chance, values, spares)))
    assert len(revived) > rounds / 20
    for value in revived:
        assert show(value) and value_hash(value) and content_hash(value)
        assert not sort_of(value) or table(value)
        for each in expected:
            if found := difference(each, value, any_order=chance.random() < 0.5):
                assert str(found) and all(found.tables())


def test_a_signature_follows_the_values_and_not_the_dtype():
    frame = pd.DataFrame({"shop": ["a", "b"], "total": [0.3, 2]})
    alike = pd.DataFrame({"shop": pd.Series(["a", "b"], dtype=object), "total": [0.1 + 0.2, 2]})
    others = [frame.assign(total=[0.3, 3]), frame.assign(shop=["a", "c"]), frame.set_index("shop")]
    assert value_hash(frame) == value_hash(alike.set_axis([7, 9]))
    assert len({value_hash(each) for each in (frame, *others)}) == 4
    first, second = np.zeros(5000), np.zeros(5000)
    second[2500] = 1  # NumPy's own text leaves this cell out
    assert value_hash(first) != value_hash(second) and content_hash(first) != content_hash(second)


def test_a_small_value_is_shown_as_code_that_makes_it():
    frame = pd.DataFrame({"day": pd.to_datetime(["2026-01-31"]), "n": [1.5]}, index=["x"])
    pd.testing.assert_frame_equal(eval(show(frame)), frame, check_dtype=False)
    assert show(np.array([[1, np.nan]], "f4")) == "np.array([[1.0, np.nan]], dtype='float32')"
    assert show([np.zeros((30, 30))]) == "[<ndarray of shape (30, 30)>]"


def test_grading_plain_values_imports_neither_library(course):
    answer = course.write("answer.py", course.right)
    code = f"""
import sys, grader
assert grader.grade({str(course.exercise)!r}, {str(answer)!r}).passed
assert not {{"numpy", "pandas"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_array_types_are_registered_when_the_first_arrives():
    flat = wire.flatten(np.array([1, 2]))
    code = f"""
import sys
from grader.values import compare, hashes, show, wire
plain = [{{"a": (1.5, b"x")}}, {{1, 2}}, range(3)]
assert not compare.difference(plain, wire.copy(plain))
assert hashes.value_hash(plain) and hashes.content_hash(plain) and show.show(plain)
assert "grader.values.arrays" not in sys.modules
assert show.show(wire.revive({flat!r})) == "np.array([1, 2])"
"""
    subprocess.run([sys.executable, "-c", code], check=True)
