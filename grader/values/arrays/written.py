"""An array, a series or a frame as a case writes it, with what that says of a right answer."""

import re
from dataclasses import dataclass, field
from typing import Any

from grader.values.arrays import np, pd

# Words for a whole family of dtypes, with NumPy's letters for its kinds.
FAMILIES = {"int": "iu", "float": "f", "bool": "b", "datetime": "M", "timedelta": "m"}
TEXT, CATEGORY = "str", "category"

_UNIT = re.compile(r"\[(s|ms|us|ns)(, )?")  # pandas 2 and 3 choose differently


class Miswritten(Exception):
    """An `!array`, a `!series` or a `!frame` is wrong. The message says how, and the remedy."""


@dataclass(frozen=True, eq=False, repr=False)
class Written:
    """The value of an `!array`, a `!series` or a `!frame`, and what it asks of an answer.

    It crosses the wire as its bare `value`.
    """

    tag: str
    source: Any  # what follows the tag, as plain data
    value: Any
    has_index: bool = False  # or else the rows' labels are left open
    dtypes: dict[Any, str] = field(default_factory=dict)  # by column; None for the only one
    any_column_order: bool = False

    def __repr__(self) -> str:
        return f"{self.tag} {self.source!r}"


def has_dtype(actual: Any, wanted: str, expected: Any) -> bool:
    """Whether a dtype is what the case names. `expected` is the one that the name gave."""
    if wanted == CATEGORY:
        return bool(actual.name == CATEGORY)
    if wanted == TEXT:  # pandas 2 keeps text in a column of objects
        return actual.kind in "OUT" if isinstance(actual, np.dtype) else _is_text(actual)
    if wanted in FAMILIES:
        return actual.kind in FAMILIES[wanted]
    return _UNIT.sub("[", str(actual)) == _UNIT.sub("[", str(expected))


def _is_text(dtype: Any) -> bool:
    return isinstance(dtype, pd.StringDtype)
