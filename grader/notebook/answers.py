"""The parts of a notebook that are marked as answers, with what their cells showed."""

import re
from base64 import b64decode, b64encode
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Literal, NamedTuple

from grader.notebook import nbgrader
from grader.notebook.document import SavedCell
from grader.text import printable

Form = Literal["text", "markdown", "png", "jpeg"]

MAX_TEXT = 50_000  # characters of one cell
_MAX_OUTPUT = 2000  # characters of one output
_MAX_ANSWERS = 200
_WITHOUT_BEGINNING = 10  # how many cells before a lone end are taken for the answer
# On one line: a longer comment that starts alike holds a question's settings in otter's files.
_MARK = re.compile(r"<!-- {0,20}(BEGIN|END) QUESTION\b([^>\n]{0,200}?)-->", re.IGNORECASE)
_COMMENT = re.compile(r"<!--.*?(?:-->|$)", re.DOTALL)
_PICTURES: dict[Form, bytes] = {"png": b"\x89PNG", "jpeg": b"\xff\xd8"}  # how each file starts


class Piece(NamedTuple):
    """The text of a cell in a marked part, or one of that cell's outputs."""

    cell: int
    form: Form
    content: str  # a picture is in base64
    is_output: bool = False


@dataclass(frozen=True)
class MarkedPart:
    """What lies between a `BEGIN QUESTION` mark and its `END QUESTION`, or nbgrader's answer."""

    name: str  # empty if the marks give none
    pieces: tuple[Piece, ...]
    has_marks: bool = True  # without them, only its name finds it, and no words in it


def marked_parts(cells: list[SavedCell]) -> list[MarkedPart]:
    """Return the parts that lie between two marks, of which a student may have deleted one."""
    parts, opening = list[MarkedPart](), None
    since_mark: list[tuple[SavedCell, str]] = []
    for cell in cells:
        first, *rest = _MARK.split(cell.text)
        since_mark.append((cell, first))
        for word, name, text in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            is_end = word.upper() == "END"
            if opening is not None:
                parts.append(_part(opening, since_mark))
            elif is_end:
                parts.append(_part(name, since_mark[-_WITHOUT_BEGINNING:]))
            opening, since_mark = None if is_end else name, [(cell, text)]
            if len(parts) == _MAX_ANSWERS:
                return parts
    return parts if opening is None else [*parts, _part(opening, since_mark)]


def parts_by_id(cells: list[SavedCell], stub: Sequence[SavedCell]) -> list[MarkedPart]:
    """Return a part for each of nbgrader's answers, named by the id of its cell."""
    return [
        replace(_part(name, [(cell, cell.text) for cell in answer]), has_marks=False)
        for name, answer in islice(nbgrader.answers_in(cells, stub), _MAX_ANSWERS)
    ]


def parts_called(parts: tuple[MarkedPart, ...], wanted: str) -> list[MarkedPart]:
    """Find the parts that have this name, or else these words in their prompt.

    There are several if a student has copied one.
    """
    words = r"\s*".join(map(re.escape, wanted.split()))
    holds = re.compile(rf"(?<!\w){words}(?!\.?\w)").search

    def prose(part: MarkedPart) -> list[str]:
        pieces = part.pieces if part.has_marks else ()
        return [_COMMENT.sub("", piece.content) for piece in pieces if not piece.is_output]

    return (
        [part for part in parts if part.name == wanted]
        or [part for part in parts if any(map(holds, prose(part)[:1]))]
        or [part for part in parts if any(map(holds, prose(part)))]
    )


def _part(name: str, texts: list[tuple[SavedCell, str]]) -> MarkedPart:
    pieces = [piece for cell, text in texts if text.strip() for piece in _pieces(cell, text)]
    return MarkedPart(printable(name.strip()), tuple(pieces))


def _pieces(cell: SavedCell, text: str) -> Iterator[Piece]:
    form: Form = "markdown" if cell.kind == "markdown" else "text"
    yield Piece(cell.number, form, printable(text.strip("\n"), MAX_TEXT))
    attachments = cell.attachments if isinstance(cell.attachments, dict) else {}
    pasted = [{"data": data} for name, data in attachments.items() if f"attachment:{name}" in text]
    for output in cell.outputs if isinstance(cell.outputs, list) else pasted:
        with suppress(AttributeError, KeyError, TypeError, ValueError):  # outputs have no schema
            yield Piece(cell.number, *_shown(output), is_output=True)


def _shown(output: Any) -> tuple[Form, str]:
    data = output.get("data", {})
    for form, start in _PICTURES.items():
        picture = b64decode("".join(data.get(f"image/{form}", "")))
        if picture.startswith(start):
            return form, b64encode(picture).decode()
    if "text/markdown" in data:
        return "markdown", printable("".join(data["text/markdown"]), _MAX_OUTPUT)
    if "ename" in output:
        return "text", printable(f"{output['ename']}: {output['evalue']}", _MAX_OUTPUT)
    return "text", printable("".join(output.get("text") or data["text/plain"]), _MAX_OUTPUT)
