"""The dates of a line are text, however they were drawn."""

import pandas as pd
import pytest
from matplotlib.figure import Figure

from grader.sandbox.child.notebook.figure_data import describe

DAYS = ["2026-01-02", "2026-01-03", "2026-01-04"]
WORKDAYS = ["2026-01-02", "2026-01-05", "2026-01-06"]
UNEVEN = ["2026-01-02", "2026-01-03", "2026-02-09"]


@pytest.mark.filterwarnings("ignore::FutureWarning")  # of pandas 2, for business days
@pytest.mark.parametrize("days", [DAYS, WORKDAYS, UNEVEN])
def test_pandas_and_matplotlib_give_the_same_dates(days):
    visits, figure = pd.Series([1, 2, 3], pd.to_datetime(days)), Figure()
    by_pandas, by_matplotlib = figure.subplots(2)
    visits.plot(ax=by_pandas).axhline(2)
    by_matplotlib.plot(visits)
    drawn = [[line["x"] for line in axes["lines"]] for axes in describe(figure)["axes"]]
    assert drawn == [[days, [0, 1]], [days]]


def test_months_are_periods():
    figure = Figure()
    pd.Series([1, 2], pd.date_range("2026", periods=2, freq="ME")).plot(ax=figure.subplots())
    assert describe(figure)["axes"][0]["lines"][0]["x"] == ["2026-01", "2026-02"]


def test_a_date_may_be_missing():
    figure = Figure()
    pd.Series([1, 2], pd.to_datetime(["2026-01-02", None])).plot(ax=figure.subplots())
    assert describe(figure)["axes"][0]["lines"][0]["x"] == ["2026-01-02", "NaT"]
