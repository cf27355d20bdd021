"""A notebook's cells as its JSON has them, and the names that code defines and reads."""

import ast
import json
import re
import warnings
from collections.abc import Collection, Iterable
from copy import copy
from pathlib import Path
from typing import Any

from grader.errors import UsageError
from grader.notebook.cell import Cell
from grader.notebook.document import MAX_CODE_BYTES, read_cells, read_document
from grader.pysource import bound_names, parse

JsonCell = dict[str, Any]

_KEPT_OF_A_CELL = "tags", "deletable", "editable", "otter", "nbgrader"


def read_notebook(path: Path) -> tuple[list[JsonCell], dict[str, Any]]:
    """Return a Python notebook's cells and metadata, or raise a UsageError."""
    content = path.read_bytes()
    read_cells(path.name, content)
    document = read_document(content)
    metadata = as_dict(document.get("metadata"))
    language = as_dict(metadata.get("kernelspec")).get("language") or "python"
    if not str(language).lower().startswith("python"):
        raise UsageError(f"{path.name} is a notebook in {language}, and only Python is graded.")
    cells = [cell | {"metadata": as_dict(cell.get("metadata"))} for cell in document["cells"]]
    return cells, metadata


def notebook_text(cells: list[JsonCell], metadata: dict[str, Any]) -> str:
    """Return the file of a notebook that has these cells, without their outputs.

    Only the metadata that is known to be harmless goes in: an editor may keep anything there.
    """
    clean = []
    for cell in cells:
        settings = {k: v for k, v in cell.get("metadata", {}).items() if k in _KEPT_OF_A_CELL}
        bare = {"cell_type": cell["cell_type"], "metadata": settings, "source": cell["source"]}
        if cell["cell_type"] == "code":
            bare |= {"execution_count": None, "outputs": []}
        elif cell.get("attachments"):
            bare["attachments"] = cell["attachments"]
        clean.append(bare)
    notebook = {"cells": clean, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(notebook, indent=1) + "\n"


def kernel_of(metadata: dict[str, Any]) -> dict[str, Any]:
    """Return the part of a notebook's metadata that says what runs it."""
    return {key: each for key, each in metadata.items() if key in ("kernelspec", "language_info")}


def as_dict(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def title_of(cells: list[JsonCell]) -> str | None:
    """Return the first top-level heading, if there is one."""
    markdown = "\n".join(text_of(cell) for cell in cells if cell["cell_type"] == "markdown")
    heading = re.search(r"^# +(\S.*)", markdown, re.MULTILINE)
    return heading[1].strip() if heading else None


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
