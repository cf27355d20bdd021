"""A notebook's file: the cells that it holds, and the same file without its outputs."""

import json
from dataclasses import dataclass
from typing import Any

from grader.errors import UsageError
from grader.text import decode_utf8

MAX_CODE_BYTES = 1 << 20
_KEEP_OUTPUT = "keep_output"  # the tag that nbstripout has for the same purpose


@dataclass(frozen=True)
class SavedCell:
    """One cell, as the notebook's file holds it."""

    number: int  # among all the cells, from 1
    kind: str  # code, markdown or raw
    text: str
    outputs: Any  # as the file has them, unchecked
    attachments: Any
    metadata: Any = None


def read_cells(filename: str, content: bytes) -> list[SavedCell]:
    """Return a notebook's cells, or raise a UsageError if the file is no notebook.

    Outputs and metadata are held to no schema.
    """
    try:
        return [
            SavedCell(
                number=number,
                kind=cell["cell_type"],
                text="".join(cell["source"]),
                outputs=cell.get("outputs"),
                attachments=cell.get("attachments"),
                metadata=cell.get("metadata"),
            )
            for number, cell in enumerate(read_document(content)["cells"], 1)
        ]
    except Exception:  # a damaged file can cause anything, also in nbformat
        raise UsageError(
            f"{filename} can't be read as a notebook, which is JSON in UTF-8. "
            "Save it again from Jupyter, or hand in a .py file."
        ) from None


def cell_texts(filename: str, content: bytes) -> list[str]:
    """Return what was typed in each cell. Running and saving the notebook doesn't change it."""
    texts = (cell.text.strip() for cell in read_cells(filename, content))
    return [text for text in texts if text]


def without_outputs(filename: str, content: bytes) -> bytes:
    """Return a notebook's file without its outputs, except in cells tagged `keep_output`.

    A file that has none stays as it is.
    """
    read_cells(filename, content)
    document = read_document(content)
    # Widgets keep what they showed in the notebook's own metadata.
    is_changed = bool(document.get("metadata", {}).pop("widgets", None))
    for cell in document["cells"]:
        if cell.get("outputs") and _KEEP_OUTPUT not in cell.get("metadata", {}).get("tags", []):
            cell.update(outputs=[], execution_count=None)
            is_changed = True
    return f"{json.dumps(document, indent=1)}\n".encode() if is_changed else content


def read_document(content: bytes) -> Any:
    """Return the file's JSON, in version 4 of the format. Have `read_cells` accept it first."""
    text = decode_utf8(content)
    document = json.loads(text)
    if document["nbformat"] == 4:
        return document
    from nbformat import convert, reader  # slow to import, and only older files need it

    return convert(reader.reads(text), 4)  # type: ignore[no-untyped-call]
