"""How pandas' values cross. Both sides import this module.

Each is taken apart into NumPy arrays and plain data, and rebuilt by public constructors. None is
left to infer anything from what may be forged, or to hash it: keys that were chosen to collide
would take hours.
"""

import re
from collections.abc import Callable
from datetime import timezone, tzinfo
from importlib import import_module
from typing import Any

from grader.values import NoCopy, ValueType
from grader.values.arrays import np, pd
from grader.values.arrays.numpy_types import SMALL, need, small

_COLUMN = 20 * SMALL  # the weight of an empty column or index
_MAX_UNSORTED = 1000  # categories that are not text
_EVEN_STEP = re.compile(r"-?\d{0,6}(ns|us|ms|s|min|h|D)")
_CALENDAR_STEP = re.compile(r"-?\d{0,3}(B|W|[BS]?M[SE]|B?[QY][SE])(-[A-Z]{3})?")
_PERIOD = re.compile(r"\d{0,6}(ns|us|ms|s|min|[hDBWMQY])(-[A-Z]{3})?")
_YEARS = "0002", "9999"  # beyond these, Python can't put a moment into a time zone
_NULLABLE = [
    *("Boolean", "Float32", "Float64"),
    *(f"{sign}Int{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64)),
]
_STRING_ARRAYS = [
    f"{storage}StringArray{semantics}"
    for storage in ("", "Arrow")
    for semantics in ("", "NumpySemantics")
]


def values_of(column: Any) -> Any:
    """Return the values of a series or an index.

    They are a NumPy array where that loses nothing, and otherwise one of pandas' own arrays.
    """
    if isinstance(column.dtype, np.dtype) and column.dtype.kind not in "mM":
        return column.to_numpy()
    return _known(column.array)


def _known(part: Any) -> Any:
    """Return one of pandas' objects if it can be copied, and otherwise raise NoCopy.

    It would cross as a handle, from which nothing can be built.
    """
    kind = type(part)
    if not (kind.__module__.startswith("pandas") and f"pandas.{kind.__name__}" in PANDAS_TYPES):
        what = getattr(part, "dtype", kind.__name__)
        raise NoCopy(f"holds data of dtype {what}, which can't be copied")
    return part


def _column(part: Any) -> Any:
    if type(part) is not np.ndarray:
        return need(part, pd.api.extensions.ExtensionArray)
    if part.ndim != 1 or part.dtype.kind not in "biufcOS" or not part.dtype.isnative:
        raise ValueError("not a column")
    return part


def _native(column: Any) -> Any:
    values = values_of(column)
    if type(values) is np.ndarray and not values.dtype.isnative:
        return values.astype(values.dtype.newbyteorder("="))
    return values


def _numbers(part: Any, kinds: str) -> Any:
    if type(part) is not np.ndarray or part.ndim != 1 or part.dtype.kind not in kinds:
        raise ValueError("not such numbers")
    return part


# Frames, series and indexes


def _encode_frame(frame: Any) -> list[Any]:
    columns = [_native(column) for _, column in frame.items()]
    return [_known(frame.index), _known(frame.columns), frame.attrs, *columns]


def _decode_frame(index: Any, labels: Any, attrs: Any, *columns: Any) -> Any:
    # The labels go on last, so that nothing is aligned by them.
    rows = pd.RangeIndex(len(need(index, pd.Index)))
    frame = pd.DataFrame(dict(enumerate(_series(each, rows) for each in columns)), index=rows)
    frame.index, frame.columns, frame.attrs = index, need(labels, pd.Index), need(attrs, dict)
    return frame


def _series(values: Any, index: Any) -> Any:
    if len(_column(values)) != len(index):
        raise ValueError("another length")
    return pd.Series(values, index, dtype=values.dtype, copy=True)


def _encode_series(series: Any) -> list[Any]:
    return [_native(series), _known(series.index), series.name, series.attrs]


def _decode_series(values: Any, index: Any, name: Any, attrs: Any) -> Any:
    series = _series(values, need(index, pd.Index))
    series.name, series.attrs = name, need(attrs, dict)
    return series


def _decode_index(values: Any, name: Any) -> Any:
    return pd.Index(_column(values), dtype=values.dtype, name=name, tupleize_cols=False)


def _encode_time_index(index: Any) -> list[Any]:
    step = index.freqstr or ""
    is_named = _EVEN_STEP.fullmatch(step) or _CALENDAR_STEP.fullmatch(step)
    is_whole = is_named and pd.tseries.frequencies.to_offset(step) == index.freq
    return [index.array, index.name, len(index), step if is_whole else ""]


def _decode_time_index(values: Any, name: Any, length: int, step: str) -> Any:
    index = _decode_index(values, name)
    if not step or len(index) != length:
        return index
    if not (_EVEN_STEP.fullmatch(step) or _CALENDAR_STEP.fullmatch(step)):
        raise ValueError(step)
    if not length:
        return type(index)(index, freq=step)
    # Given a frequency with the values, pandas would hash their gaps to check it.
    make = pd.date_range if index.dtype.kind == "M" else pd.timedelta_range
    try:
        regular = make(index[0], periods=length, freq=step, name=name, unit=index.unit)
    except ValueError:  # pandas keeps a frequency that no longer holds, as after `tz_convert`
        return index
    return regular if regular.dtype == index.dtype and regular.equals(index) else index


def _weigh_time_index(values: Any, name: Any, length: int, step: str) -> int:
    """Weigh an index of moments or spans. A calendar's dates are worked out one at a time."""
    is_slow = _CALENDAR_STEP.fullmatch(step)
    return 2 * _COLUMN + (5 * SMALL * abs(need(length, int)) if is_slow else 0)


def _encode_levels(index: Any) -> list[Any]:
    return [list(index.names), [*map(_known, index.levels)], *index.codes]


def _decode_levels(names: Any, levels: Any, *codes: Any) -> Any:
    for level, own in zip(need(levels, list), codes, strict=True):
        if need(level, pd.Index).nlevels > 1 or len(_numbers(own, "i")) != len(codes[0]):
            raise ValueError("not a level")
        if own.min(initial=0) < -1 or own.max(initial=-1) >= len(level):
            raise ValueError("no such label")
    return pd.MultiIndex(levels, codes, names=need(names, list), verify_integrity=False)


def _weigh_range(start: int, stop: int, step: int, name: Any) -> int:
    if any(need(bound, int).bit_length() > 63 for bound in (start, stop, step)):
        raise NoCopy("holds an index that is too long")
    return _COLUMN + max(0, (stop - start) // step)


# Columns


def _encode_nullable(array: Any) -> list[Any]:
    return [array.to_numpy(array.dtype.numpy_dtype, na_value=0), array.isna()]


def _nullable(name: str, kinds: str) -> ValueType:
    def decode(values: Any, mask: Any) -> Any:
        array = getattr(pd.arrays, name)(_numbers(values, kinds), _numbers(mask, "b"), copy=True)
        need(array.dtype, pd.api.extensions.ExtensionDtype)  # there is none for some of NumPy's
        return array

    return ValueType(_encode_nullable, decode, weight=small)


def _encode_strings(array: Any) -> list[Any]:
    cells = np.array(array, object)
    cells[array.isna()] = None
    return [cells, array.dtype]


def _decode_strings(cells: Any, dtype: Any) -> Any:
    if not {str, type(None)}.issuperset(map(type, _numbers(cells, "O"))):
        raise ValueError("not text")
    return pd.array(cells, need(dtype, pd.StringDtype))


def _string_dtype(storage: str, has_own_missing_value: bool) -> Any:
    if need(has_own_missing_value, bool) or need(storage, str) == "pyarrow_numpy":
        return pd.StringDtype(need(storage, str))
    return pd.StringDtype(storage, na_value=np.nan)


def _encode_categories(dtype: Any) -> list[Any]:
    categories = dtype.categories
    if categories is not None and not _is_quick_to_check(_known(categories)):
        raise NoCopy(f"holds over {_MAX_UNSORTED:,} categories that are neither text nor sorted")
    return [categories, dtype.ordered]


def _decode_categories(categories: Any, ordered: Any) -> Any:
    if categories is not None and not _is_quick_to_check(need(categories, pd.Index)):
        raise ValueError("too many categories")
    return pd.CategoricalDtype(categories, None if ordered is None else need(ordered, bool))


def _is_quick_to_check(categories: Any) -> bool:
    """Whether pandas soon finds that these categories are unique.

    A sender can choose keys whose hashes collide, but not if they are texts.
    """
    if len(categories) <= _MAX_UNSORTED or categories.inferred_type == "string":
        return True
    if isinstance(categories.dtype, np.dtype) and categories.dtype.kind in "iufmM":
        values = categories.to_numpy()
        return bool((values[:-1] < values[1:]).all() and categories.is_monotonic_increasing)
    return False


def _weigh_categories(categories: Any, ordered: Any) -> int:
    count = 0 if categories is None else len(need(categories, pd.Index))
    return _COLUMN + SMALL * min(count, _MAX_UNSORTED)


def _decode_categorical(codes: Any, dtype: Any) -> Any:
    return pd.Categorical.from_codes(_numbers(codes, "i"), dtype=need(dtype, pd.CategoricalDtype))


def _encode_moments(array: Any) -> list[Any]:
    if array.tz is None:
        return [np.asarray(array), None]
    return [_in_calendar(np.asarray(array.tz_convert(None))), _encode_zone(array.tz)]


def _decode_moments(moments: Any, zone: Any) -> Any:
    index = pd.DatetimeIndex(_numbers(moments, "M"))
    if zone is not None:
        _in_calendar(index.to_numpy())
        index = index.tz_localize("UTC").tz_convert(_zone(zone))
    return index.array


def _in_calendar(moments: Any) -> Any:
    if np.datetime_data(moments.dtype)[0] != "ns":
        first, last = (np.datetime64(year).astype(moments.dtype) for year in _YEARS)
        if ((moments < first) | (moments >= last)).any():
            raise NoCopy("holds a moment with a time zone outside the years 2 to 9998")
    return moments


def _encode_zone(zone: tzinfo | None) -> Any:
    """Return a time zone as one of Python's own, or its name if it is pytz's, as in pandas 2."""
    if zone is None or type(zone) is timezone or getattr(zone, "key", None):
        return zone
    if name := getattr(zone, "zone", None):
        return name
    if (offset := zone.utcoffset(None)) is not None:
        return timezone(offset)
    raise NoCopy(f"holds the time zone {zone}, which can't be copied")


def _zone(part: Any) -> Any:
    if type(part) is str:
        import_module("zoneinfo").ZoneInfo(part)  # pandas would open a path that it was given
        return part
    if type(part) is timezone:
        return part if part.utcoffset(None) else timezone.utc
    return need(part, import_module("zoneinfo").ZoneInfo)


def _period_dtype(step: str) -> Any:
    if not _PERIOD.fullmatch(step):
        raise ValueError(step)
    return pd.PeriodDtype(step)


def _decode_periods(ordinals: Any, dtype: Any) -> Any:
    return pd.arrays.PeriodArray(_numbers(ordinals, "i"), need(dtype, pd.PeriodDtype), copy=True)


def _decode_intervals(left: Any, right: Any, closed: str) -> Any:
    if any(need(side, pd.Index).dtype.kind not in "iufmM" for side in (left, right)):
        raise ValueError("not bounds")
    return pd.arrays.IntervalArray.from_arrays(left, right, need(closed, str))


def _interval_dtype(subtype: Any, closed: Any) -> Any:
    if subtype is not None and not isinstance(subtype, pd.DatetimeTZDtype):
        need(subtype, np.dtype)
    return pd.IntervalDtype(subtype, closed and need(closed, str))


def _decode_sparse(values: Any, dtype: Any) -> Any:
    return pd.arrays.SparseArray(_numbers(values, "biuf"), dtype=need(dtype, pd.SparseDtype))


def _encode_sparse_dtype(dtype: Any) -> list[Any]:
    if dtype.subtype.kind not in "biuf":
        raise NoCopy(f"holds data of dtype {dtype}, which can't be copied")
    return [dtype.subtype, np.array([dtype.fill_value])]


def _sparse_dtype(subtype: Any, fill_value: Any) -> Any:
    return pd.SparseDtype(need(subtype, np.dtype), _numbers(fill_value, "biuf").item())


# Scalars


def _encode_timestamp(moment: Any) -> list[Any]:
    if moment.tz is not None:
        _in_calendar(moment.to_datetime64())
    return [int(moment.to_datetime64().view("i8")), moment.unit, _encode_zone(moment.tz)]


def _decode_timestamp(ticks: int, unit: str, zone: Any) -> Any:
    moment = np.datetime64(need(ticks, int), _unit(unit))
    if zone is None:
        return pd.Timestamp(moment)
    return pd.Timestamp(_in_calendar(moment)).tz_localize("UTC").tz_convert(_zone(zone))


def _unit(unit: str) -> str:
    if need(unit, str) not in ("s", "ms", "us", "ns"):
        raise ValueError(unit)
    return unit


def _decode_interval(left: Any, right: Any, closed: str) -> Any:
    return pd.Interval(left, right, need(closed, str))


def _scalar(encode: Callable[[Any], list[Any]], decode: Callable[..., Any]) -> ValueType:
    return ValueType(encode, decode, weight=lambda *_: 2 * SMALL)


def _whole(encode: Callable[[Any], list[Any]], decode: Callable[..., Any]) -> ValueType:
    return ValueType(encode, decode, weight=lambda *_: _COLUMN)


def _nullable_dtype(name: str) -> ValueType:
    return _scalar(lambda _: [], lambda: getattr(pd, f"{name}Dtype")())


_INDEX = _whole(lambda index: [_native(index), index.name], _decode_index)
_TIME_INDEX = ValueType(_encode_time_index, _decode_time_index, weight=_weigh_time_index)

_BY_CLASS: dict[str, ValueType] = {
    "DataFrame": ValueType(
        _encode_frame, _decode_frame, weight=lambda *parts: _COLUMN * len(parts), can_change=True
    ),
    "Series": ValueType(_encode_series, _decode_series, weight=lambda *_: _COLUMN, can_change=True),
    **dict.fromkeys(("Index", "CategoricalIndex", "IntervalIndex", "PeriodIndex"), _INDEX),
    **dict.fromkeys(("DatetimeIndex", "TimedeltaIndex"), _TIME_INDEX),
    "MultiIndex": _whole(_encode_levels, _decode_levels),
    "RangeIndex": ValueType(
        lambda index: [int(index.start), int(index.stop), int(index.step), index.name],
        lambda start, stop, step, name: pd.RangeIndex(start, stop, step, name=name),
        weight=_weigh_range,
    ),
    "IntegerArray": _nullable("IntegerArray", "iu"),
    "FloatingArray": _nullable("FloatingArray", "f"),
    "BooleanArray": _nullable("BooleanArray", "b"),
    **dict.fromkeys(_STRING_ARRAYS, _whole(_encode_strings, _decode_strings)),
    "Categorical": _whole(lambda array: [array.codes, array.dtype], _decode_categorical),
    "DatetimeArray": _whole(_encode_moments, _decode_moments),
    "TimedeltaArray": _whole(
        lambda array: [np.asarray(array)],
        lambda spans: pd.TimedeltaIndex(_numbers(spans, "m")).array,
    ),
    "PeriodArray": _whole(lambda array: [array.asi8, array.dtype], _decode_periods),
    "IntervalArray": _whole(
        lambda array: [array.left, array.right, array.closed], _decode_intervals
    ),
    "SparseArray": _whole(
        lambda array: [np.asarray(array, array.dtype.subtype), array.dtype], _decode_sparse
    ),
    "NumpyExtensionArray": _whole(
        lambda array: [np.asarray(array)],
        lambda values: pd.arrays.NumpyExtensionArray(need(values, np.ndarray)),
    ),
    **{f"{name}Dtype": _nullable_dtype(name) for name in _NULLABLE},
    "StringDtype": _scalar(lambda dtype: [dtype.storage, dtype.na_value is pd.NA], _string_dtype),
    "CategoricalDtype": ValueType(_encode_categories, _decode_categories, weight=_weigh_categories),
    "DatetimeTZDtype": _scalar(
        lambda dtype: [dtype.unit, _encode_zone(dtype.tz)],
        lambda unit, zone: pd.DatetimeTZDtype(_unit(unit), _zone(zone)),
    ),
    "PeriodDtype": _scalar(lambda dtype: [dtype.name[len("period[") : -1]], _period_dtype),
    "IntervalDtype": _scalar(lambda dtype: [dtype.subtype, dtype.closed], _interval_dtype),
    "SparseDtype": _scalar(_encode_sparse_dtype, _sparse_dtype),
    "NAType": ValueType(lambda _: [], lambda: pd.NA, weight=small),
    "NaTType": ValueType(lambda _: [], lambda: pd.NaT, weight=small),
    "Timestamp": _scalar(_encode_timestamp, _decode_timestamp),
    "Timedelta": _scalar(
        lambda span: [int(span.to_timedelta64().view("i8")), span.unit],
        lambda ticks, unit: pd.Timedelta(np.timedelta64(need(ticks, int), _unit(unit))),
    ),
    "Period": _scalar(
        lambda period: [period.ordinal, period.freqstr],
        lambda ordinal, step: pd.Period(ordinal=need(ordinal, int), freq=_period_dtype(step).freq),
    ),
    "Interval": _scalar(lambda span: [span.left, span.right, span.closed], _decode_interval),
}
PANDAS_TYPES = {f"pandas.{name}": each for name, each in _BY_CLASS.items()}
