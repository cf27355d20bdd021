"""What a case's `!array`, `!series` or `!frame` accepts, and what it says of the rest."""

import numpy as np
import pandas as pd
import pytest

from grader.errors import UsageError
from grader.exercise.yaml.array_sources import as_written
from grader.exercise.yaml.writing import one_line, read_value
from grader.values.compare import difference

TOTALS = "!frame {shop: [north, south], total: [3.0, 1.5]}"
BY_SHOP = "!frame {data: {shop: [north, south], total: [3.0, 1.5]}, index: shop}"
DAYS = "!frame {data: {day: [2026-01-31, null]}, dtypes: {day: datetime}}"

totals = pd.DataFrame({"shop": ["north", "south"], "total": [3.0, 1.5]})
days = pd.DataFrame({"day": pd.to_datetime(["2026-01-31", None])})


def compare(text, actual, **rules):
    return difference(read_value(text, "it"), actual, **rules)


RIGHT = [
    ("!array [1, 2]", np.array([1.0, 2.0])),
    ("!array [0.1, null, .nan]", np.array([0.1, np.nan, np.nan], "f4")),
    ("!array [[0.3]]", np.array([[0.1 + 0.2]])),
    ("!array []", np.array([], int)),
    ("!array [1, null]", np.ma.array([1, 2], mask=[0, 1])),
    ("!array [north, south]", totals["shop"].unique()),
    ("!array [shop, total]", totals.columns),
    ("!array {data: [1], dtype: int}", np.array([1], "u1")),
    ("!array {data: [2026-01-31], dtype: datetime}", np.array(["2026-01-31"], "M8[ns]")),
    ("!series [3, 1.5]", totals["total"].set_axis([7, 2])),
    ("!series {north: 3, south: 1.5}", totals.groupby("shop")["total"].sum()),
    ("!series {data: [1], index: [[a, 2]]}", pd.Series({("a", 2): 1})),
    ("!series ['(0, 10]', null]", pd.Series(pd.cut([5, 11], [0, 10]))),
    ("!series [2026-01, null]", days["day"].dt.to_period("M")),
    ("!series [1, null]", pd.Series([1, None], dtype="Int64")),
    (TOTALS, totals),
    (TOTALS, totals.set_axis([9, 4])),
    (TOTALS, totals.astype({"shop": "category", "total": "Float32"})),
    (TOTALS, totals.astype(object)),
    ("!frame [{shop: north, total: 3}, {shop: south, total: 1.5}]", totals),
    ("!frame {data: [1], index: [2]}", pd.DataFrame({"data": [1], "index": [2]})),
    ("!frame {shop: [], total: []}", totals[:0]),
    ("!frame {data: {total: [3], shop: [north]}, any_column_order: true}", totals[:1]),
    (BY_SHOP, totals.set_index("shop").rename_axis(None)),
    (DAYS, days.astype("datetime64[s]")),
    (
        "{a: [!array [1]], b: !!timestamp 2026-01-31 00:00:00}",
        {"a": [np.ones(1)], "b": days.iat[0, 0]},
    ),
]


@pytest.mark.parametrize("text, actual", RIGHT, ids=range(len(RIGHT)))
def test_right_answers_pass(text, actual):
    assert compare(text, actual) is None


WRONG = [
    ("!array [1, 2]", [1, 2], "Expected an array, but got [1, 2] (list)."),
    ("[1, 2]", np.array([1, 2]), "Expected [1, 2] (list), but got np.array([1, 2]) (ndarray)."),
    ("!array [1, 2]", np.array([[1, 2]]), "Expected the shape (2,), but got (1, 2)."),
    ("!array [[1, 2], [3, 4]]", np.array([[1, 2], [5, 4]]), "At [1, 0]: expected 3, but got 5."),
    ("!array [1000000000001]", np.array([10**12]), "At [0]: expected 1000000000001"),
    ("!array [0]", np.array([np.nan]), "At [0]: expected 0, but got <missing>."),
    ("!array [1]", np.ma.array([1], mask=[1]), "At [0]: expected 1, but got <missing>."),
    ("!array {data: [1], dtype: int}", np.ones(1), "Expected the dtype int, but got float64."),
    ("!array {data: [1], dtype: float32}", np.ones(1), "the dtype float32, but got float64."),
    ("!array [3, 1.5]", totals["total"], "but got a series. `.to_numpy()` gives"),
    ("!series {a: 1}", pd.Series({"b": 1}), "In row 0 of the index: expected 'a', but got 'b'."),
    (TOTALS, totals["total"], "Expected a data frame, but got a series."),
    (TOTALS, totals[:1], "Expected 2 rows, but got 1: the shape is (1, 2), and not (2, 2)."),
    (TOTALS, totals.rename(columns={"total": "Totals"}), "'total' is missing. You have 'Totals'."),
    (TOTALS, totals.set_index("shop"), "'shop' is missing. It is your index: `.reset_index()`"),
    ("!frame {'2026': [1]}", pd.DataFrame({2026: [1]}), "You have 2026, which is a number"),
    (TOTALS, totals.reset_index(), "The column 'index' is not expected."),
    (TOTALS, totals[["shop", "total", "total"]], "The column 'total' comes twice."),
    (TOTALS, totals[["total", "shop"]], "Expected the columns in the order ['shop', 'total']."),
    (
        TOTALS,
        totals.assign(total=[3, 2]),
        "In row 1 of the column 'total': expected 1.5, but got 2.",
    ),
    (TOTALS, totals.astype(str), "but got '3.0'. That is text (dtype "),
    (TOTALS, totals[::-1], "These are the right rows, in another order."),
    (BY_SHOP, totals, "The column 'shop' is not expected. It should be the index."),
    (BY_SHOP, totals.set_index(["shop", [1, 2]]), "Expected an index of 1 level, but got 2."),
    (DAYS, days.astype(str), "The column 'day' should have the dtype datetime, but has "),
    (
        DAYS,
        days.assign(day=days["day"].dt.tz_localize("UTC")),
        "but got 2026-01-31 00:00:00+00:00.",
    ),
    ("!frame {day: [2026-01-31, null]}", days, "That is a date (dtype datetime64["),
    ("[0, !array [1]]", [0, np.zeros(1)], "At [1]: at [0]: expected 1, but got 0.0."),
]


@pytest.mark.parametrize("text, actual, said", WRONG, ids=range(len(WRONG)))
def test_wrong_answers_are_told_what_differs(text, actual, said):
    assert said in str(compare(text, actual))


def test_a_tolerance_goes_for_every_cell():
    near = totals.assign(total=[3.1, 1.4])
    assert compare(TOTALS, near) and not compare(TOTALS, near, tolerance=0.1)


@pytest.mark.parametrize("any_order", [False, True])
def test_a_tolerance_lets_no_year_pass_for_another(any_order):
    def problem(values, years):
        actual = pd.Series(values, years)
        return compare("!series {2020: 500, 2021: 900}", actual, tolerance=10, any_order=any_order)

    assert not problem([505, 895], [2020, 2021])
    assert not problem([505, 895], [2020.0, 2021.0])
    assert "expected 2020, but got 2021." in str(problem([500, 900], [2021, 2022]))
    assert problem([500, 900], [2021, 2020])
    assert problem([500, 900], ["2020", "2021"])
    assert bool(problem([895, 505], [2021, 2020])) is not any_order


def test_a_tolerance_goes_for_labels_that_are_measured():
    assert not compare("!series {0.33: 1}", pd.Series({1 / 3: 1}), tolerance=0.01)


def test_rows_may_come_in_any_order_but_each_stays_whole():
    assert not compare(TOTALS, totals[::-1], any_order=True)
    assert not compare(BY_SHOP, totals.set_index("shop")[::-1], any_order=True)
    assert not compare("!array [[1, 2], [3, 4]]", np.array([[3, 4], [1, 2]]), any_order=True)
    assert compare("!array [[1, 2], [3, 4]]", np.array([[2, 1], [4, 3]]), any_order=True)
    assert compare("!array [1, 1, 2]", np.array([1, 2, 2]), any_order=True)
    assert str(compare(TOTALS, totals.assign(shop=["south", "north"]), any_order=True)).startswith(
        "The row ('north', 3.0) is missing."
    )


def test_an_exact_row_gives_up_its_partner_to_one_that_has_no_other():
    assert not compare("!array [2, 1]", np.array([2, 3]), tolerance=1, any_order=True)


def test_the_tables_show_the_cell_that_differs_however_large_the_frame():
    frame = pd.DataFrame(np.arange(400).reshape(20, 20)).add_prefix("column ")
    wrong = frame.copy()
    wrong.iloc[10, 12] = -1
    expected, actual = difference(as_written(frame), wrong).tables()
    assert (expected.marked, actual.marked) == ("212", "-1")
    assert str(actual).splitlines() == [
        "    …  column 10  column 11  column 12  column 13  column 14  …",
        "8   …        170        171        172        173        174  …",
        "9   …        190        191        192        193        194  …",
        "10  …        210        211         -1        213        214  …",
        "11  …        230        231        232        233        234  …",
        "20 rows, 20 columns",
    ]


def test_long_texts_are_not_cut_to_look_the_same():
    expected, actual = compare(f"!series [{'a' * 99}b]", pd.Series(["a" * 99 + "c"])).tables()
    assert (expected.marked, actual.marked) == ("…'aaaaaaaab'", "…'aaaaaaaac'")


@pytest.mark.parametrize(
    "value",
    [
        np.array([[1.5, np.nan]]),
        totals,
        totals.set_index("shop"),
        totals.set_index("shop")["total"],
        totals.set_index(["shop", "total"], drop=False)["total"],
        days,
        {"pair": [days["day"], np.array(["1e3", "no"])]},
    ],
    ids=range(7),
)
def test_a_value_that_is_written_out_accepts_itself(value):
    assert compare(one_line(as_written(value)), value) is None


@pytest.mark.parametrize(
    "text, problem",
    [
        ("!array 3", "!array takes a list"),
        ("!array [[1], [2, 3]]", "the rows of this !array differ in length"),
        ("!array {data: [1.5], dtype: int}", "holds a value that the dtype int can't"),
        ("!array {data: [1], dtype: whole}", "can't have the dtype whole"),
        ("!array {data: [1], type: int}", "unknown key `type`. Did you mean `dtype`?"),
        ("!series {data: [1], index: [a, b]}", "needs as many labels"),
        ("!frame {a: [1], b: [1, 2]}", "differ in length: a has 1, b has 2"),
        ("!frame {a: 1}", "takes a list for each column"),
        ("!frame [{a: 1}, {b: 1}]", "differ in their keys"),
        ("!frame {data: {shop: [1]}, index: shops}", "no column `shops`. Did you mean `shop`?"),
        ("!frame {data: {a: [31/01/2026]}, dtypes: {a: datetime}}", "write dates as 2026-01-31"),
        ("!frame {data: {a: [no]}, dtypes: {a: bool}}", "holds a value that the dtype bool can't"),
        ("!frame ../hidden.csv", "is not a path such as sales.csv"),
        ("!frame absent.csv", "there is no file `absent.csv`"),
    ],
)
def test_a_miswritten_value_is_refused(text, problem):
    with pytest.raises(UsageError) as refused:
        read_value(text, "it")
    assert problem in str(refused.value)


@pytest.mark.parametrize(
    "content, problem",
    [
        (b"\xef\xbb\xbfshop, total\r\nnorth, 3\r\nsouth, 1.5\r\n\r\n", None),
        (b"shop;total\nnorth;3\n", "is not separated by commas"),
        (b",shop,total\n0,north,3\n", "has no name"),
        (b"shop,shop\nnorth,3\n", "have one name"),
        (b"shop,total\n0,north,3\n", "more cells in a row than names"),
        (b"shop,total\nn\xf6rth,3\n", "is not UTF-8"),
        (b"", "can't be read as CSV"),
    ],
)
def test_a_csv_file_is_read_as_it_was_meant_or_refused(tmp_path, content, problem):
    (tmp_path / "totals.csv").write_bytes(content)
    if problem is None:
        assert difference(read_value("!frame totals.csv", "it", [tmp_path]), totals) is None
    else:
        with pytest.raises(UsageError, match=problem):
            read_value("!frame totals.csv", "it", [tmp_path])


def test_a_column_of_text_keeps_its_leading_zeros(tmp_path):
    (tmp_path / "codes.csv").write_text("zip\n00123\n")
    written = read_value("!frame {data: codes.csv, dtypes: {zip: str}}", "it", [tmp_path])
    assert written.value["zip"].tolist() == ["00123"]
