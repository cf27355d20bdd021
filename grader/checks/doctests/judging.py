"""Whether an example passed, by the rules of doctest's runner."""

import doctest
import re
from dataclasses import replace

from grader.checks.doctests.entry import Example
from grader.sandbox.operations.doctests import Shown

_NUMPY_SCALAR = re.compile(r"\bnp\.(?:(True|False)_|(?:float\d+|u?int\d+|str_)\(([^()]*)\))")


def is_right(example: Example, shown: Shown) -> bool:
    """Whether the example passed. Where it expects an exception, its prints don't count."""
    matches, flags = doctest.OutputChecker().check_output, example.flags
    if shown.exception is None:
        return matches(example.want, shown.output, flags)
    if example.exception is None:
        return False
    if matches(example.exception, shown.exception, flags):
        return True
    names = exception_name(example.exception), exception_name(shown.exception)
    return bool(flags & doctest.IGNORE_EXCEPTION_DETAIL) and matches(*names, flags)


def is_right_with_any_numpy(example: Example, shown: Shown) -> bool:
    """Whether it passed, if NumPy 2's `np.True_` and `np.float64(0.5)` count as NumPy 1's forms."""
    want, output = as_in_numpy_1(example.want), as_in_numpy_1(shown.output)
    return is_right(replace(example, want=want), shown._replace(output=output))


def as_in_numpy_1(text: str) -> str:
    """Return the text with `0.5` in place of `np.float64(0.5)`, and so on."""
    return _NUMPY_SCALAR.sub(r"\1\2", text)


def is_surprise(example: Example, shown: Shown) -> bool:
    """Whether it raised an exception of a class that it should not."""
    if shown.exception is None:
        return False
    return exception_name(shown.exception) != exception_name(example.exception or "")


def exception_name(text: str) -> str:
    """Return the class's name in a traceback's last line: `Empty`, for `shop.Empty: no items`."""
    dotted = text.partition("\n")[0].partition(":")[0]
    return dotted.rpartition(".")[2]


def as_written(output: str) -> str:
    """Return output as a docstring would have it, with its blank lines marked."""
    lines = output.split("\n")[:-1]
    return "".join(f"{line if line.strip() else doctest.BLANKLINE_MARKER}\n" for line in lines)


def is_literal(example: Example) -> bool:
    """Whether every character of what it should show counts."""
    return not example.flags & (doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
