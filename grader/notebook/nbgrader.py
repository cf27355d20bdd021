"""What nbgrader has put into a notebook: cells with ids, some of which students may not change.

Only the ids are taken from a student's notebook. What each cell is for comes from the stub.
"""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any, Literal

from grader.notebook.cell import Cell
from grader.notebook.document import MAX_CODE_BYTES, SavedCell
from grader.notebook.magics import SHELL
from grader.pysource import parse

# A person marks an `answer` and a `task`. A `solution` is code that the tests look at.
Purpose = Literal["test", "answer", "task", "solution", "locked"]


def purpose_of(kind: str, metadata: Any) -> Purpose | None:
    """Return what nbgrader takes a cell for, given its type and its metadata."""
    settings = _settings(metadata)
    if settings.get("solution"):
        return "answer" if settings.get("grade") else "solution"
    if settings.get("task") or (settings.get("grade") and kind != "code"):
        return "task"
    if settings.get("grade"):
        return "test"
    return "locked" if settings.get("locked") else None


def id_of(cell: SavedCell) -> str | None:
    """Return the id that nbgrader knows a cell by."""
    name = _settings(cell.metadata).get("grade_id")
    return name if isinstance(name, str) and name else None


def as_graded(cells: list[SavedCell], stub: Sequence[SavedCell]) -> list[SavedCell]:
    """Return a student's cells with the stub's own test cells and locked cells.

    Of several cells with one id, the last counts. A test cell that is gone is put back before the
    next cell that is still there.
    """
    originals = _by_id(stub)
    if not (originals and cells):
        return cells
    names = _ids(cells, stub)
    present = {name: at for at, name in enumerate(names) if name in originals}
    gone_before, gone = dict[int, list[SavedCell]](), list[SavedCell]()
    for name, original in originals.items():
        if name in present:
            gone_before[present[name]], gone = gone, []
        elif _purpose(original) == "test":
            gone.append(original)
    graded = []
    for at, (cell, own_name) in enumerate(zip(cells, names, strict=True)):
        graded += [_restored(cell, each) for each in gone_before.get(at, [])]
        counts = own_name is not None and present.get(own_name) == at
        graded.append(_restored(cell, originals[str(own_name)]) if counts else cell)
    return graded + [_restored(cells[-1], each) for each in gone]


def answers_in(
    cells: list[SavedCell], stub: Sequence[SavedCell]
) -> Iterator[tuple[str, list[SavedCell]]]:
    """Yield the id and the cells of each answer that a person marks.

    The cells that the student has added right after it belong to it.
    """
    originals, names = _by_id(stub), _ids(cells, stub)
    handed_out = {cell.text.strip() for cell in stub if not id_of(cell)} - {""}

    def is_added(at: int) -> bool:
        return names[at] not in originals and cells[at].text.strip() not in handed_out

    for at, name in enumerate(names):
        if name in originals and (purpose := _purpose(originals[name])) in ("answer", "task"):
            following = range(at + 1, len(cells))
            if purpose == "task":  # it is done in any cells, up to the next part
                added = takewhile(lambda each: names[each] not in originals, following)
            else:
                added = takewhile(is_added, following)
            yield name, [cells[at], *(cells[each] for each in added)]


def is_another(cells: list[SavedCell], stub: Sequence[SavedCell]) -> bool:
    """Whether most of a notebook's ids are not the stub's, as in an assignment's next notebook."""
    own = _by_id(cells).keys()
    return len(own - _by_id(stub).keys()) > len(own) / 2


def _settings(metadata: Any) -> dict[str, Any]:
    settings = metadata.get("nbgrader") if isinstance(metadata, dict) else None
    return settings if isinstance(settings, dict) else {}


def _purpose(cell: SavedCell) -> Purpose | None:
    return purpose_of(cell.kind, cell.metadata)


def _by_id(cells: Sequence[SavedCell]) -> dict[str, SavedCell]:
    return {name: cell for cell in cells if (name := id_of(cell))}


def _ids(cells: list[SavedCell], stub: Sequence[SavedCell]) -> list[str | None]:
    """Return each cell's id. A test or a task that has lost its metadata is known by its text."""
    kept = _by_id(cells)
    lost: dict[str, list[str]] = {}
    for name, cell in _by_id(stub).items():
        if name not in kept and _purpose(cell) in ("test", "task") and cell.text.strip():
            lost.setdefault(cell.text.strip(), []).append(name)
    names = []
    for cell in cells:
        alike = lost.get(cell.text.strip())
        names.append(id_of(cell) or (alike.pop(0) if alike else None))
    return names


def _restored(cell: SavedCell, original: SavedCell) -> SavedCell:
    """Return what is run in a cell's place, given the stub's cell of that id."""
    match _purpose(original):
        case "test":
            return replace(cell, kind="code", text=_as_test(original))
        case "locked" | "task":
            return replace(cell, kind=original.kind, text=original.text)
    return replace(cell, kind=original.kind)


def _as_test(cell: SavedCell) -> str:
    """Return code that keeps the variables for a test cell's checks, and then runs the cell.

    Later cells may need what it defines. It is quoted, so that it is not taken for the student's
    code. Only its imports are also written out, since they bring files and libraries along.
    """
    python = Cell("a test", cell.text.replace("\r\n", "\n"), set(), MAX_CODE_BYTES).python
    imports = [each for each in parse(python).body if isinstance(each, ast.Import | ast.ImportFrom)]
    lines = [f"{SHELL}.reach_test_cell({id_of(cell)!r})"]
    lines += [f"if not {SHELL}: {ast.unparse(each)}" for each in imports]
    return "\n".join([*lines, f"{SHELL}.run_test_cell({python!r})"])
