"""One of each sort of value that NumPy and pandas have."""

import datetime as dt
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

DAYS = pd.date_range("2026-03-28", periods=3)

ARRAYS = {
    "floats": np.array([[1.5, np.nan], [np.inf, -0.0]]),
    "float32": np.array([0.1], "f4"),
    "big-endian": np.array([1, 2], ">i2"),
    "bools": np.array([True, False]),
    "complex": np.array([1 + 2j]),
    "texts": np.array(["a", "é\ud800", ""]),
    "bytes": np.array([b"a", b"\xff\0b"]),
    "dates": np.array(["2026-01-01", "NaT"], "M8[D]"),
    "spans": np.array([1, 2], "m8[15m]"),
    "no cells": np.zeros((0, 3)),
    "no dimension": np.array(3.5),
    "a view": np.arange(24).reshape(2, 3, 4)[:, ::2, ::-1],
    "by columns": np.arange(6).reshape(2, 3).T,
    "objects": np.array([["a\0", 1, 2**70], [None, 1.5, True], [Decimal(1), b"", ""]], object),
    "ragged": np.array([[1], [2, 3]], object),
    "records": np.array([("a", 1, True)], [("name", "U3"), ("n", "i4"), ("ok", "?")]),
    "masked": np.ma.array([1, 2, 3], "i1", mask=[0, 1, 0]),
    "filled": np.ma.array([1.0, 2.0], mask=[1, 0], fill_value=-1),
}

COLUMNS = {
    "ints": [1, 2, 3],
    "floats": [1.5, None, 3],
    "texts": ["a", None, "ü"],
    "objects": pd.Series(["a", None, np.nan], dtype=object),
    "object dates": pd.Series([dt.datetime(2026, 1, 1)] * 3, dtype=object),
    "lists": [[1], [], [2, 3]],
    "string": pd.array(["a", None, ""], "string"),
    "Int8": pd.array([1, None, 3], "Int8"),
    "UInt64": pd.array([2**64 - 1, None, 3], "UInt64"),
    "Float32": pd.array([1.5, None, 3], "Float32"),
    "boolean": pd.array([True, None, False], "boolean"),
    "category": pd.Categorical(["low", None, "high"], ["low", "mid", "high"], ordered=True),
    "cut": pd.cut([1, 15, 99], [0, 10, 20]),
    "intervals": pd.arrays.IntervalArray.from_breaks([0.5, 1, 2, 3], closed="left"),
    "date intervals": pd.interval_range(DAYS[0], periods=3),
    "days": DAYS,
    "seconds": pd.DatetimeIndex(["2026-01-01", None, "2026-01-03"]).as_unit("s"),
    "zoned": DAYS.tz_localize("Europe/Paris"),
    "zoneinfo": DAYS.tz_localize(ZoneInfo("Asia/Tokyo")),
    "utc": DAYS.tz_localize("UTC"),
    "offset": DAYS.tz_localize(dt.timezone(dt.timedelta(hours=5.5))),
    "spans": pd.to_timedelta(["1h", None, "2D"]),
    "months": pd.PeriodIndex(["2026-01", None, "2026-03"], freq="M"),
    "quarters": pd.period_range("2026Q1", periods=3, freq="Q"),
    "sparse": pd.arrays.SparseArray([0, 1, 0]),
}

INDEXES = {
    **{
        name: pd.Index(column, pd.Series(column).dtype, name=name)
        for name, column in COLUMNS.items()
        if name not in ("lists", "sparse", "object dates")
    },
    "range": pd.RangeIndex(10, 0, -4, name=("a", 1)),
    "tuples": pd.Index([(1, 2), (3, 4)], tupleize_cols=False),
    "levels": pd.MultiIndex.from_arrays([["a", None, "a"], DAYS], names=["shop", None]),
    "month ends": pd.date_range("2026-01-31", periods=3, freq="ME"),
    "weeks": pd.date_range("2026-03-01", periods=9, freq="W", tz="Europe/Paris"),
    "no days": DAYS[:0],
    "hours": pd.timedelta_range(0, periods=3, freq="2h"),
}

_SALES = pd.DataFrame({"shop": ["a", "b", "a"], "day": DAYS, "total": [1.0, 2.0, 3.0]})
FRAMES = {
    "every dtype": pd.DataFrame(COLUMNS),
    "no rows": pd.DataFrame(COLUMNS)[:0],
    "empty": pd.DataFrame(),
    "no columns": pd.DataFrame(index=["a", "b"]),
    "same labels": pd.DataFrame([[1, "x"], [2, "y"]], columns=["a", "a"], index=[0, 0]),
    "grouped": _SALES.groupby(["shop", "day"]).agg(["min", "max"]),
    "pivoted": _SALES.pivot_table("total", "day", "shop"),
}

SCALARS = [
    *(pd.NA, pd.NaT, np.ma.masked, np.datetime64("2026-01-01T00:00:00.000000001")),
    *(DAYS[0], pd.Timestamp("2026-10-25 00:30:00.000000001", tz="UTC").tz_convert("Europe/Paris")),
    *(pd.Timedelta("1h"), np.timedelta64(3, "D"), pd.Period("2026-01"), pd.Interval(0, 1.5)),
    *FRAMES["every dtype"].dtypes,
]
