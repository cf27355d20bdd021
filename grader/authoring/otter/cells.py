"""A notebook's cells as its JSON has them, and the names that code defines and reads."""

import ast
import warnings
from collections.abc import Collection, Iterable
from copy import copy
from typing import Any

from grader.notebook.cell import Cell
from grader.notebook.document import MAX_CODE_BYTES
from grader.pysource import bound_names, parse

JsonCell = dict[str, Any]


def new_cell(kind: str, text: str) -> JsonCell:
    """Return a cell that has not been run."""
    cell: JsonCell = {"cell_type": kind, "metadata": {}, "source": text.splitlines(keepends=True)}
    return cell | {"execution_count": None, "outputs": []} if kind == "code" else cell


def text_of(cell: JsonCell) -> str:
    return "".join(cell["source"]).replace("\r\n", "\n")


def with_text(cell: JsonCell, text: str) -> JsonCell:
    return cell | {"source": text.splitlines(keepends=True)}


def tags_of(cell: JsonCell) -> list[str]:
    return list(cell.get("metadata", {}).get("tags", []))


def code_of(cells: Iterable[JsonCell]) -> list[ast.stmt]:
    """Return the top-level statements of the cells that Python can read."""
    statements = []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # a Cell compiles its code
        for cell in cells:
            if cell["cell_type"] == "code":
                python = Cell("a cell", text_of(cell), set(), MAX_CODE_BYTES).python
                statements += parse(python).body
    return statements


def read_names(node: ast.AST) -> set[str]:
    """Return the names that the node reads at any depth, a function's locals included."""
    names = (each for each in ast.walk(node) if isinstance(each, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Load)}


def library_imports(code: list[ast.stmt], own_modules: Collection[str]) -> dict[str, str]:
    """Map each name that the code only ever takes from a library to the line that imports it."""
    lines, others = dict[str, str](), set[str]()
    for statement in code:
        if not isinstance(statement, ast.Import | ast.ImportFrom):
            others |= bound_names(statement)
            continue
        for alias in statement.names:
            module = getattr(statement, "module", alias.name) or ""
            if module.partition(".")[0] not in (*own_modules, "otter", ""):
                alone = copy(statement)
                alone.names = [alias]
                lines |= dict.fromkeys(bound_names(alias), ast.unparse(alone))
    return {name: line for name, line in lines.items() if name not in others}
