"""The worksheet's comments, which Moodle exports as plain text and imports as HTML."""

import html
import re

from grader.storage import digest
from grader.text import printable

_HEADING = "Marks and feedback:"
# The code that ends our comment is its hash, by which a later run knows that nobody has edited it.
_OURS = re.compile(rf"{_HEADING}(?P<text>.*?)\[ref (?P<code>[0-9a-f]{{4}})\]", re.DOTALL)
_SCORE = re.compile(rf"{_HEADING}\s*(Score: [^A-Z]*? of \d+(\.\d+)?\.)?")
_PARAGRAPH = "   "  # what the export makes of a paragraph's end


def with_comment(exported: str, comment: str) -> str:
    """Return the HTML for a cell: all that a person wrote there, and then our comment.

    Ours replaces that of an earlier run. If it is empty, the earlier one stays.
    """
    if not comment:
        return exported if _is_html(exported) else _paragraphs(_as_text(exported))
    lines = printable(comment).split("\n")
    ours = [_HEADING, *lines, f"[ref {_code(''.join(lines))}]"]
    return f"{_paragraphs(by_hand(exported, lines))}<p>{'<br>'.join(map(_escaped, ours))}</p>"


def by_hand(exported: str, our_lines: list[str]) -> str:
    """Return the text of a cell without what we wrote.

    Of a comment of ours that was edited, only the score and the lines that we write again go.
    """
    text = _OURS.sub(
        lambda ours: "" if _code(ours["text"]) == ours["code"] else _HEADING + ours["text"],
        _as_text(exported),
    )
    before, heading, edited = text.partition(_HEADING)
    edited = _SCORE.sub("", heading + edited)
    for line in our_lines:
        edited = edited.replace(line, "", 1)
    return f"{before}{_PARAGRAPH}{edited}".strip()


def _is_html(cell: str) -> bool:
    """Return whether the cell is as we wrote it, since our own file may be given as the roster."""
    return cell.endswith("</p>") and (cell.startswith("<p>") or f"<p>{_HEADING}<br>" in cell)


def _as_text(cell: str) -> str:
    if not _is_html(cell):
        return cell
    return html.unescape(re.sub("<(p|br|wbr)>", "", cell.replace("</p>", _PARAGRAPH)))


def _paragraphs(text: str) -> str:
    parts = (part.strip() for part in re.split(rf"{_PARAGRAPH}|\r?\n", text))
    return "".join(f"<p>{_escaped(part)}</p>" for part in parts if part)


def _escaped(text: str) -> str:
    # A spreadsheet may start a cell, and so a formula, after a semicolon. An apostrophe would show.
    return re.sub(r";(?=\s*[=+\-@])", ";<wbr>", html.escape(text, quote=False))


def _code(text: str) -> str:
    return digest("".join(text.split()))[:4]
