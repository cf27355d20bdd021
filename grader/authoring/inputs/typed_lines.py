"""A program's input as the arguments of a function, so that it can be varied as those are."""

import re
from dataclasses import dataclass
from functools import cached_property
from types import CodeType
from typing import Any

_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,17})(\.[0-9]{1,9})?")


@dataclass(frozen=True)
class TypedLines:
    """How the arguments become lines of input."""

    code: str  # a Python expression for the list of lines
    words: str
    last: Any = None  # the line that ends the input, which no other may equal

    @cached_property
    def _compiled(self) -> CodeType:
        return compile(self.code, "<lines>", "eval")

    def typed(self, arguments: dict[str, Any]) -> str:
        return "".join(f"{line}\n" for line in eval(self._compiled, dict(arguments)))

    def __getstate__(self) -> dict[str, Any]:
        return {"code": self.code, "words": self.words, "last": self.last}


def lines_like(typed: list[str]) -> tuple[TypedLines, list[dict[str, Any]]]:
    """Return the layout that these inputs share, and each of them as its arguments."""
    runs = [[_value(line) for line in each.splitlines()] for each in typed]
    is_uneven = len({*map(len, runs)}) > 1
    is_telling = is_uneven or len(runs[0]) > 2
    if is_telling and all(run and run[0] == len(run) - 1 for run in runs):
        return _repeated(
            [run[1:] for run in runs], "[len(lines), {}]", "their number, then `lines`"
        )
    if all(len(run) == 2 and run[0] == len(_row(run[1])) for run in runs) and any(
        isinstance(run[1], list) for run in runs
    ):
        layout = TypedLines(f"[len(row), {_joined('row')}]", "the length of `row`, then `row`")
        return layout, [{"row": _row(run[1])} for run in runs]
    if not is_uneven:
        return _fixed(runs)
    if all(runs) and all(run[-1] == runs[0][-1] for run in runs):
        last = runs[0][-1]
        layout, examples = _repeated([run[:-1] for run in runs], "[{}", f"`lines`, then {last!r}")
        return TypedLines(f"{layout.code}, {last!r}]", layout.words, last), examples
    return _repeated(runs, "[{}]", "`lines`")


def _value(line: str) -> Any:
    """Return a line as a number, a list of numbers, or else its text."""
    words = line.split(" ")
    if not all(map(_NUMBER.fullmatch, words)):
        return line
    values = [float(word) if "." in word else int(word) for word in words]
    return values if len(values) > 1 else values[0]


def _row(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _joined(name: str) -> str:
    return f"' '.join(map(str, {name}))"


def _column(values: list[Any]) -> tuple[list[Any], bool]:
    """Return the values that one line has, and whether they are rows of numbers."""
    if not any(isinstance(each, list) for each in values):
        return values, False
    rows = list(map(_row, values))
    return [tuple(row) for row in rows] if len({*map(len, rows)}) == 1 else rows, True


def _fixed(runs: list[list[Any]]) -> tuple[TypedLines, list[dict[str, Any]]]:
    columns = {f"line{n}": _column(list(each)) for n, each in enumerate(zip(*runs, strict=True), 1)}
    code = ", ".join(_joined(name) if are_rows else name for name, (_, are_rows) in columns.items())
    examples = [{name: each[n] for name, (each, _) in columns.items()} for n in range(len(runs))]
    return TypedLines(f"[{code}]", ", ".join(f"`{name}`" for name in columns)), examples


def _repeated(
    runs: list[list[Any]], frame: str, words: str
) -> tuple[TypedLines, list[dict[str, Any]]]:
    values, are_rows = _column([line for run in runs for line in run])
    code = f"*({_joined('row')} for row in lines)" if are_rows else "*lines"
    examples = [{"lines": [values.pop(0) for _ in run]} for run in runs]
    return TypedLines(frame.format(code), words), examples
