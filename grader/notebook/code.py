"""Reading a notebook as one Python file, whose lines remember their cells."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field

from grader.errors import UsageError
from grader.notebook import nbgrader, otter
from grader.notebook.cell import Cell, syntax_error
from grader.notebook.document import MAX_CODE_BYTES, SavedCell, read_cells
from grader.notebook.magics import SHELL
from grader.notebook.statements import is_code, statements, without_declarations

_MAX_NOTES = 5
_MAX_GROWTH = 3  # a magic is longer as Python, which is then compiled here
# In, Out, _3, _i and so on. A plain _ is mostly a name to throw away, as in `for _ in`.
_READS_HISTORY = re.compile(
    r"""
    (?<![\w.'"])
    (?: (?:In|Out|_ih|_oh) \b (?!\ \w)
      | _(?:\d+|i\d+|i{1,3}) \b
      | _{1,3} \b (?! [\w, ]{0,80} (?:\ in\b|=[^=]|:) )
    )
    """,
    re.VERBOSE,
)

_Line = tuple[str, str]  # its text and its place


@dataclass
class NotebookCode:
    """A notebook as one Python file, with the cell and line that each of its lines is from."""

    lines: list[str] = field(default_factory=list)
    places: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    cells: list[tuple[int, str]] = field(default_factory=list)  # its code as typed, by number
    unread_names: list[tuple[int, str]] = field(default_factory=list)  # each with its cell's line

    @property
    def source(self) -> bytes:
        return "\n".join(self.lines).encode()

    def add(self, text: str, place: str) -> None:
        self.lines.append(text)
        self.places.append(place)


def notebook_code(
    filename: str, content: bytes, max_bytes: int = MAX_CODE_BYTES, stub: Sequence[SavedCell] = ()
) -> NotebookCode:
    """Translate a notebook's code cells, and join them into one Python file.

    As in Jupyter, a cell that Python can't read stops only itself. The cells that nbgrader locks
    are taken from the `stub`.
    """
    cells = otter.as_graded(read_cells(filename, content))
    typed = _code_in(cells)
    if sum(len(text) for _, text in typed) > max_bytes:
        raise UsageError(f"{filename} has more than {max_bytes >> 20} MB of code, the limit.")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        texts = _code_in(nbgrader.as_graded(cells, stub))
        code = _join(_translate(texts, room=max_bytes * _MAX_GROWTH))
    code.cells = typed
    if (more := len(code.notes) - _MAX_NOTES) > 0:
        code.notes[_MAX_NOTES:] = [f"{more} more of the notebook's lines or cells were skipped."]
    return code


def _code_in(cells: list[SavedCell]) -> list[tuple[int, str]]:
    return [(cell.number, cell.text) for cell in cells if cell.kind == "code" and cell.text.strip()]


def _translate(texts: list[tuple[int, str]], room: int) -> list[Cell]:
    cells, words = [], set[str]()
    for number, text in texts:
        cell = Cell(f"cell {number}", re.sub(r"\r\n?", "\n", text), words, room)
        cells.append(cell)
        room -= len(cell.python)
        for line in cell.python.split("\n"):
            if SHELL not in line:
                words.update(re.findall(r"\w+", line))
    return cells


def _join(cells: list[Cell]) -> NotebookCode:
    # Two lines of our own keep a cell's `coding:` comment from being obeyed.
    code = NotebookCode(["", ""], ["cell 1, line 1"] * 2)
    if any(cell.postpones_annotations for cell in cells):
        code.lines[0] = "from __future__ import annotations"
    # Only on demand, since it changes lines that a note may quote.
    keeps_history = any(_READS_HISTORY.search(cell.text) for cell in cells)
    for cell in cells:
        python = cell.python
        if keeps_history:
            code.add(f"{SHELL}.keep_input({cell.text!r})", f"{cell.name}, line 1")
            python = _keeping_output(python)
        for number, line in enumerate(python.split("\n"), 1):
            code.add(line, f"{cell.name}, line {number}")
        code.notes += cell.notes
        code.unread_names += [(len(code.lines), name) for name in cell.unread_names]
    for file, module in _modules_written(cells):
        _add_without_running(code, module, file)
    for module in _modules_run(cells):
        _add_without_running(code, module)
    return code


def _keeping_output(python: str) -> str:
    """Make a cell record its output, which is the value of its last statement."""
    parts = list(statements(python))
    last = max((index for index, part in enumerate(parts) if is_code(part)), default=0)
    if parts[last][:1].strip() and not syntax_error(parts[last], "eval"):
        parts[last] = f"{SHELL}.output = {parts[last]}"
    return "\n".join(parts)


def _modules_written(cells: list[Cell]) -> list[tuple[str, list[_Line]]]:
    """Return every version of each .py file that %%writefile makes, with its path."""
    versions, latest = [], dict[str, list[_Line]]()
    for cell in cells:
        arguments, header = cell.file_written or ("", 0)
        path = re.sub(r"(?:^| )(?:-a|--append)\b", "", arguments).strip()
        if not path.rstrip("'\"").endswith(".py"):
            continue
        if path == arguments or path not in latest:
            latest[path] = []
            versions.append((path.strip("'\" "), latest[path]))
        numbered = list(enumerate(cell.text.split("\n"), 1))[header:]
        latest[path] += [(line, f"{cell.name}, line {number}") for number, line in numbered]
    return versions


def _modules_run(cells: list[Cell]) -> list[list[_Line]]:
    """Return an import for each %run, since an import brings a file from beside the notebook."""
    imports = []
    for cell in cells:
        for arguments in cell.scripts_run:
            if found := re.search(r"(?<![\w-])[^\W\d]\w*", arguments):
                imports.append([(f"import {found[0]}", cell.name)])
    return imports


def _add_without_running(code: NotebookCode, module: list[_Line], file: str = "") -> None:
    """Add a module's lines in a block that never runs.

    Rules and the search for imported files then read them, as they read the cells.
    """
    source = without_declarations("\n".join(text for text, _ in module))
    block = [f"if not {SHELL} and {file!r}:", *(f"\t{text}" for text in source.split("\n"))]
    if not syntax_error("\n".join(block)):
        places = [place for _, place in module]
        for text, place in zip(block, [places[0], *places], strict=True):
            code.add(text, place)
