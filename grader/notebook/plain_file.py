"""A notebook as one text to read and edit, where there is no Jupyter.

A `# %%` line starts each cell. site/page/scripts/notebook.js turns the text back into a notebook.
"""

import json

from grader.notebook.document import SavedCell
from grader.notebook.nbgrader import id_of

_GRADED_METADATA = "otter", "tags"


def as_plain_file(cells: list[SavedCell]) -> str:
    """Join a notebook's cells into one text, with its Markdown as comments."""
    return "\n\n".join(f"{_marker(cell)}\n{_body(cell)}" for cell in cells) + "\n"


def _marker(cell: SavedCell) -> str:
    parts = ["# %%"]
    if cell.kind != "code":
        parts.append("[markdown]" if cell.kind == "markdown" else "[raw]")
    metadata = cell.metadata if isinstance(cell.metadata, dict) else {}
    kept = {key: value for key, value in metadata.items() if key in _GRADED_METADATA and value}
    if name := id_of(cell):
        kept["nbgrader"] = {"grade_id": name}  # the rest is taken from the stub
    if kept:
        parts.append(json.dumps(kept, ensure_ascii=False, separators=(",", ":")))
    return " ".join(parts)


def _body(cell: SavedCell) -> str:
    lines = cell.text.replace("\r\n", "\n").rstrip().split("\n")
    if cell.kind != "code":
        lines = [f"# {line}" if line else "#" for line in lines]
    return "\n".join(lines)
