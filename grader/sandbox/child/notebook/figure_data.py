"""What a matplotlib figure shows, as plain data. The checker's side gives that its types."""

from datetime import date
from importlib import import_module
from typing import Any


def describe(figure: Any) -> dict[str, Any]:
    """Return a figure's title, and the labels and data of each of its plots."""
    title = figure._suptitle  # get_suptitle() is new in matplotlib 3.8
    plots = [axes for axes in figure.axes if axes.get_label() != "<colorbar>"]
    return {"title": title.get_text() if title else "", "axes": list(map(_axes, plots))}


def _axes(axes: Any) -> dict[str, Any]:
    from matplotlib.collections import PathCollection
    from matplotlib.container import BarContainer
    from matplotlib.patches import Wedge

    legend = axes.get_legend()
    titles = [axes.get_title(side) for side in ("left", "center", "right")]
    wedges = [patch for patch in axes.patches if isinstance(patch, Wedge)]
    return {
        "title": " ".join(filter(None, titles)),
        "xlabel": axes.get_xlabel(),
        "ylabel": axes.get_ylabel(),
        "xscale": axes.get_xscale(),
        "yscale": axes.get_yscale(),
        "xticks": [label.get_text() for label in axes.get_xticklabels()],
        "yticks": [label.get_text() for label in axes.get_yticklabels()],
        "legend": [text.get_text() for text in legend.get_texts()] if legend else [],
        "lines": [_series(line, _x_of(line), line.get_ydata()) for line in axes.get_lines()],
        "points": [_points(each) for each in axes.collections if isinstance(each, PathCollection)],
        "bars": [_bars(each) for each in axes.containers if isinstance(each, BarContainer)],
        "wedges": [float(wedge.theta2 - wedge.theta1) / 360 for wedge in wedges],
    }


def _x_of(line: Any) -> Any:
    """Return a line's x values, with pandas' period numbers turned back into dates.

    pandas draws evenly spaced dates so, and notes the length of a period on the axes.
    """
    import numpy

    x, frequency = line.get_xdata(), getattr(line.axes, "freq", None)
    is_data = line.get_transform() is line.axes.transData  # unlike the ends of an `axhline`
    if not (frequency and is_data and numpy.asarray(x).dtype.kind == "i"):
        return x
    if frequency == "B":  # pandas has given up periods of business days
        return numpy.busday_offset(date(1970, 1, 1), x)
    return [import_module("pandas").Period(ordinal=number, freq=frequency) for number in x]


def _points(scatter: Any) -> dict[str, Any]:
    offsets = scatter.get_offsets()
    return _series(scatter, offsets[:, 0], offsets[:, 1])


def _bars(container: Any) -> dict[str, Any]:
    """Return each bar's middle on one axis, and its length on the other."""
    bars = container.patches
    widths, heights = [bar.get_width() for bar in bars], [bar.get_height() for bar in bars]
    if container.orientation == "horizontal":
        middles = [bar.get_y() + bar.get_height() / 2 for bar in bars]
        return _series(container, widths, middles) | {"widths": _values(heights)}
    middles = [bar.get_x() + bar.get_width() / 2 for bar in bars]
    return _series(container, middles, heights) | {"widths": _values(widths)}


def _series(artist: Any, x: Any, y: Any) -> dict[str, Any]:
    label = str(artist.get_label() or "")
    # Matplotlib makes up a label that starts so, and leaves it out of legends.
    return {"label": "" if label.startswith("_") else label, "x": _values(x), "y": _values(y)}


def _values(data: Any) -> list[float | str]:
    """Return data as a list of floats, with categories and dates as text."""
    import numpy

    array: Any = numpy.ma.asarray(data).ravel()
    if all(isinstance(item, date) and not getattr(item, "tzinfo", None) for item in array):
        # So that a date reads the same, whatever drew it. NumPy can't convert pandas' own NaT.
        array = numpy.ma.array([item if item == item else None for item in array], "M8[us]")
    if array.dtype.kind == "M":
        return [str(text) for text in numpy.datetime_as_string(array.data, unit="auto")]
    if array.dtype.kind in "biuf":
        return list(array.astype(float).filled(numpy.nan).tolist())
    return [float(item) if isinstance(item, int | float) else str(item) for item in array.tolist()]
