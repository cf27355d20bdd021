"""Hashes of NumPy's and pandas' values.

A summary holds what tells one mistake from another. Students' copies store hashes of summaries, so
they must not change, nor depend on the libraries' versions.
"""

import hashlib
from typing import Any

from grader.storage import digest
from grader.values import wire
from grader.values.arrays import ARRAY, FRAME, np
from grader.values.arrays.cells import cells_of, columns_of, flat, is_numbering, levels_of, sort_of
from grader.values.show import show

_SAMPLE = 2000  # cells that are not numbers, over all columns
_LEAST_SAMPLE = 10
_BITS = 28  # of a float: about nine digits, as for a plain one
_NOISE = 1e-12


def hash_as_sent(value: Any) -> str:
    """Hash all of an array, a series, a frame or a `Written`, in its form on the wire."""
    return digest(wire.flatten(value, lambda thing: type(thing).__name__, handles=True))


def scalar_summary(value: Any) -> str:
    """Return the text by which one of the libraries' scalars or dtypes is hashed."""
    return show(value)


def summary(value: Any) -> tuple[Any, ...]:
    """Sum up an array, a series or a frame as plain data of a bounded size."""
    sort = sort_of(value)
    if sort == ARRAY:
        is_levelled = getattr(value, "nlevels", 1) > 1
        columns = levels_of(value) if is_levelled else [flat(value)]
    else:
        columns = columns_of(value)
        columns += [] if is_numbering(value.index) else levels_of(value.index)
        columns += levels_of(value.columns) if sort == FRAME else []
    sample = max(_LEAST_SAMPLE, _SAMPLE // max(len(columns), 1))
    return sort, value.shape, [_of_column(column, sample) for column in columns]


def _of_column(column: Any, sample: int) -> Any:
    if type(column) is np.ndarray and column.dtype.kind in "biuf":
        return _of_numbers(column)
    cells = cells_of(column[:: len(column) // sample + 1])
    # One category may stand in every row, and be huge.
    texts = {key: _of_cell(cell) for key, cell in {id(cell): cell for cell in cells}.items()}
    return [texts[id(cell)] for cell in cells]


def _of_cell(cell: Any) -> str:
    return f"{cell:.9g}" if type(cell) is float else show(cell, 100)


def _of_numbers(column: Any) -> str:
    hashed = hashlib.blake2b(digest_size=16)
    for start in range(0, len(column), 1 << 20):  # bytes take eight times the room as floats
        with np.errstate(all="ignore"):
            numbers = column[start : start + (1 << 20)].astype(float)
            fractions, exponents = np.frexp(np.where(abs(numbers) < _NOISE, 0, numbers))
            rounded = np.ldexp(np.round(fractions * 2**_BITS), exponents - _BITS)
        hashed.update(np.where(np.isnan(rounded), np.nan, rounded).astype("<f8").tobytes())
    return hashed.hexdigest()
