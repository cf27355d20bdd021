"""Reading a notebook as one Python file, whose lines remember their cells."""

import ast
import re
import warnings
from dataclasses import dataclass, field

from grader.errors import UsageError

_RUN_THEIR_CODE = {"time", "capture", "prun"}  # magics whose code defines names as usual
_MAX_NOTES = 5
_MAX_COMPILED = 4 << 20  # characters, in all: a cell is compiled anew for each IPython line in it


@dataclass
class Script:
    lines: list[str] = field(default_factory=list)
    places: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def source(self) -> bytes:
        return "\n".join(self.lines).encode()


def to_script(filename: str, content: bytes, max_bytes: int) -> Script:
    """As in Jupyter, a cell that Python can't read stops only itself."""
    cells = _code_cells(filename, content)
    if sum(map(len, cells.values())) > max_bytes:
        raise UsageError(f"{filename} has more than {max_bytes >> 20} MB of code, the limit.")
    reader = _Reader(filename)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for number, cell in cells.items():
            reader.add(f"cell {number}", re.split(r"\r\n?|\n", cell))
    script = reader.script
    if (more := len(script.notes) - _MAX_NOTES) > 0:
        script.notes[_MAX_NOTES:] = [f"{more} more of the notebook's lines or cells were skipped."]
    return script


def _code_cells(filename: str, content: bytes) -> dict[int, str]:
    """By their place among all the cells."""
    from nbformat import convert, reader

    try:
        # Not nbformat.reads, which holds the outputs and the metadata to a schema as well.
        notebook = convert(reader.reads(content.decode("utf-8-sig")), 4)  # type: ignore[no-untyped-call]
        cells = enumerate(notebook.cells, 1)
        return {number: "".join(cell.source) for number, cell in cells if cell.cell_type == "code"}
    except Exception:  # nbformat raises whatever a damaged file happens to cause
        raise UsageError(
            f"{filename} can't be read as a notebook, which is JSON in UTF-8. "
            "Save it again from Jupyter, or hand in a .py file."
        ) from None


class _Reader:
    def __init__(self, filename: str) -> None:
        # Two lines of our own keep a cell's `coding:` comment from being obeyed.
        self.script = Script(["", ""], ["cell 1, line 1"] * 2)
        self._filename, self._compiled = filename, 0

    def add(self, cell: str, lines: list[str]) -> None:
        first = next((n for n, line in enumerate(lines) if line.strip()), 0)
        if magic := re.match(r"\s*%%(\w*)", lines[first]):
            if magic[1] not in _RUN_THEIR_CODE:
                self._skipped(cell, magic[0])
                return
            lines[first] = ""
        if margin := lines[first][: -len(lines[first].lstrip())]:  # IPython forgives this
            lines = [line.removeprefix(margin) for line in lines]
        while error := self._error("\n".join(lines)):
            line = min(getattr(error, "lineno", None) or 1, len(lines))
            if not self._translate(lines, line - 1, f"{cell}, line {line}"):
                self.script.notes.append(
                    f"Python can't read {cell}, line {line}, so that cell was skipped. "
                    f"{type(error).__name__}: {getattr(error, 'msg', error)}"
                    f"\n    {lines[line - 1].strip()[:200]}"
                )
                return
        self._hoist_futures(lines)
        self.script.lines += lines
        self.script.places += [f"{cell}, line {n}" for n in range(1, len(lines) + 1)]

    def _error(self, code: str) -> Exception | None:
        self._compiled += len(code)
        if self._compiled > _MAX_COMPILED:
            raise UsageError(f"{self._filename} has too many % and ! lines. Remove some.")
        try:
            compile(code, "<cell>", "exec", dont_inherit=True)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            return error
        return None

    def _translate(self, lines: list[str], index: int, place: str) -> bool:
        """Make Python of a line that only IPython reads. False if it is not such a line."""
        from IPython.core.inputtransformer2 import TransformerManager

        code = lines[index].strip()
        margin = lines[index][: -len(lines[index].lstrip())]
        if (timed := re.match(r"%(\w+) +(.+)", code)) and timed[1] in _RUN_THEIR_CODE:
            lines[index] = margin + timed[2]
            return True
        start = code[:200].removesuffix("\\")
        translated = TransformerManager().transform_cell(start)  # type: ignore[no-untyped-call]
        if translated.count("get_ipython()") <= start.count("get_ipython()"):
            return False
        self._skipped(place, start)
        last = index
        while lines[last].endswith("\\") and last + 1 < len(lines):
            last += 1
        lines[index : last + 1] = [f"{margin}pass", *[""] * (last - index)]
        return True

    def _hoist_futures(self, lines: list[str]) -> None:
        """Any cell may start with a __future__ import, but a file has them only at its top."""
        code = "\n".join(lines)
        for node in ast.parse(code).body if "__future__" in code else ():
            if isinstance(node, ast.ImportFrom) and node.module == "__future__":
                self.script.lines[0] += f"{ast.unparse(node)};"
                for index in range(node.lineno - 1, node.end_lineno or node.lineno):
                    lines[index] = ""

    def _skipped(self, place: str, code: str) -> None:
        self.script.notes.append(f"`{code.strip()}` at {place} was skipped: only Python is graded.")
