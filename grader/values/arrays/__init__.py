"""NumPy's and pandas' values: how they cross, and how a case writes, compares and shows them.

| File | Job |
|---|---|
| `registry.py` | gives each type its `ValueType`, which is all that the rest of `values` knows |
| `numpy_types.py`, `pandas_types.py` | take values apart for the wire, and rebuild them |
| `written.py` | a case's `!array`, `!series` or `!frame`, and what it asks of an answer |
| `cells.py` | reads cells and labels as plain values |
| `compare.py` | finds the first difference from a `Written` |
| `text.py`, `tables.py` | show a value on one line, and as a table |
| `hashes.py` | hashes a value |

A `Written` is compared by size before any cell is read, so the author's value bounds the work.

An array's data is base64 in a message, and has a limit of its own: each part has a *weight*, which
is added up before the part is built. A value that can't be copied is a proxy, where checks hold
objects. There a small array is also kept alike on both sides.

Neither library is imported until one of its values is met. Before a child first gets one, it is
told to import the library, off the student's clock. A child imports this module and those in the
table's first three rows, so they use the standard library alone.
"""

from importlib import import_module
from typing import Any

# The three sorts of value that have cells, as messages name them.
ARRAY, SERIES, FRAME = "an array", "a series", "a data frame"

_SORTS = {"pandas.DataFrame": FRAME, "pandas.Series": SERIES}
_ARRAY_ENDINGS = "ndarray", "Array", "Semantics", "Categorical", "Index"


class LazyModule:
    """A module that is imported when one of its attributes is first used."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("_"):  # asked by tools that inspect a module, such as pytest
            raise AttributeError(attribute)
        return getattr(import_module(self._name), attribute)


np: Any = LazyModule("numpy")
pd: Any = LazyModule("pandas")


def sort_of_type(name: str) -> str | None:
    """Return ARRAY, SERIES or FRAME for a registered type's name, or None for a scalar's.

    An index and pandas' own arrays count as arrays: `unique()` gives either, by version.
    """
    return ARRAY if name.endswith(_ARRAY_ENDINGS) else _SORTS.get(name)
