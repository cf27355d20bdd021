"""The `ValueType` of each of NumPy's and pandas' types, and of a case's `Written`."""

from typing import TYPE_CHECKING, Any

from grader.values import LIBRARIES, ValueType
from grader.values.arrays import ARRAY, SERIES, LazyModule, sort_of_type
from grader.values.arrays.numpy_types import NUMPY_TYPES
from grader.values.arrays.pandas_types import PANDAS_TYPES
from grader.values.arrays.written import Written

if TYPE_CHECKING:
    from grader.values.arrays import cells, compare, hashes, tables, text
else:
    # A child only sends and receives, and could not import these: they need msgspec. Hence too the
    # lambdas below, which put off each import until the hook is called.
    cells, compare, hashes, tables, text = (
        LazyModule(f"grader.values.arrays.{name}")
        for name in ("cells", "compare", "hashes", "tables", "text")
    )


def name_of(kind: type) -> str:
    """Return the name under which one of the libraries' types, or `Written`, is registered."""
    library = kind.__module__.partition(".")[0]
    if library not in LIBRARIES:
        return f"{kind.__module__}.{kind.__name__}"
    # Their classes move between modules, and NumPy has one for each dtype.
    is_dtype = library == "numpy" and any(base.__name__ == "dtype" for base in kind.__mro__)
    return "numpy.dtype" if is_dtype else f"{library}.{kind.__name__}"


def _with_hooks(name: str, crossing: ValueType) -> ValueType:
    """Add, to how one of the libraries' types crosses, how it is compared, hashed and shown."""
    sort = sort_of_type(name)
    if sort is None:
        return crossing._replace(
            compared_as=lambda value: cells.plain_scalar(value),
            summary=lambda value: hashes.scalar_summary(value),
            show=lambda value, _: text.scalar_text(value),
        )
    return crossing._replace(
        clue=lambda expected, _: _list_clue(expected, sort),
        cells=lambda value: cells.all_cells(value),
        summary=lambda value: hashes.summary(value),
        content_hash=lambda value: hashes.hash_as_sent(value),
        show=lambda value, room: text.source_text(value, room),
        table=lambda value: tables.table(value),
    )


def _list_clue(expected: Any, sort: str) -> str | None:
    if isinstance(expected, list) and sort in (ARRAY, SERIES):
        return f"That is {sort}, but a list is expected. `.tolist()` makes one."
    return None


_WRITTEN = ValueType(
    # All its fields are sent, so that hashes cover them. It arrives as its bare value.
    encode=lambda each: [each.value, each.has_index, each.dtypes, each.any_column_order],
    decode=lambda value, *_: value,
    difference=lambda *arguments: compare.array_difference(*arguments),
    cells=lambda written: cells.all_cells(written.value),
    content_hash=lambda written: hashes.hash_as_sent(written),
    show=lambda written, room: text.source_text(written.value, room),
    table=lambda written: tables.table(written.value, with_index=written.has_index),
)

TYPES = {name: _with_hooks(name, each) for name, each in (NUMPY_TYPES | PANDAS_TYPES).items()}
# This name reaches stored hashes, so `Written` must keep its name and its module.
TYPES[name_of(Written)] = _WRITTEN
