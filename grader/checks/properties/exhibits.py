"""What a rubric item returns, as the exhibits that a person is to mark."""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from grader.checks.authors.figures import Figure, Figures, not_marked
from grader.checks.context import CheckContext
from grader.checks.outcome import Exhibit
from grader.errors import GradeError
from grader.notebook.answers import MAX_TEXT, Piece, parts_called
from grader.sandbox.faults import Fault
from grader.sandbox.operations.notebook import DrawFigure
from grader.sandbox.session import Session
from grader.text import count, is_binary, printable

MAX_EXHIBITS = 30
MAX_CHARACTERS = 2 << 20  # of them all, with pictures in base64
PICTURES = "png", "jpeg"


@dataclass(frozen=True)
class NotebookAnswer:
    """A marked part of the student's notebook. It has no pieces if the marks were not found."""

    name: str
    pieces: tuple[Piece, ...]

    @property
    def text(self) -> str:
        """Return all that is typed in its cells, with the prompt."""
        return "\n\n".join(piece.content for piece in self.pieces if not piece.is_output)

    def __str__(self) -> str:
        return self.text


def find_answer(context: CheckContext, name: str) -> NotebookAnswer:
    """Return the notebook's answer of this name. A check knows this function as `answer`."""
    parts = parts_called(context.submission.answers, name)
    return NotebookAnswer(name, tuple(piece for part in parts for piece in part.pieces))


def works_in(result: object) -> list[object]:
    """Return what an item gave as a list of works, each a text, an answer or a figure."""
    if isinstance(result, list | tuple) and any(
        isinstance(x, NotebookAnswer | Figure) for x in result
    ):
        return list(result)
    return [result or ""]


def lost_answer(works: list[object]) -> str | None:
    """Say which answer's marks were not found, if any."""
    lost = [work.name for work in works if isinstance(work, NotebookAnswer) and not work.pieces]
    return not_marked(lost[0]) if lost else None


def why_unreadable(context: CheckContext, text: str) -> str | None:
    """Say why an item's text is not the student's answer, which may be in another form."""
    files = context.submission.files
    binary = [name for name in files if context.exercise.declares(name) and is_binary(files[name])]
    if binary and ("\0" in text or "%PDF-" in text):
        return f"{binary[0]} is not plain text."
    missing = [name for name in context.exercise.files if context.submission.lacks(name)]
    return f"{missing[0]} was not handed in." if missing and not text.strip() else None


class Exhibitor:
    """Turns what a rubric item returned into exhibits, drawing any figures that it needs."""

    def __init__(self, context: CheckContext, session: Session) -> None:
        self._context, self._session = context, session

    def exhibits(self, works: list[object]) -> list[Exhibit]:
        """Return the exhibits of these works, as many as fit in a report."""
        return _bounded(exhibit for work in works for exhibit in self._of(work))

    def _of(self, work: object) -> Iterator[Exhibit]:
        if isinstance(work, Figure):
            yield self._picture(work)
        elif not isinstance(work, NotebookAnswer):
            yield Exhibit(
                "text", printable(str(work), MAX_TEXT).strip("\n") or "(Nothing is there.)"
            )
        elif not work.pieces:
            yield Exhibit("text", f"({not_marked(work.name)} Look in the student's own file.)")
        else:
            yield from self._of_answer(work)

    def _of_answer(self, answer: NotebookAnswer) -> Iterator[Exhibit]:
        """Yield an answer's pieces. A cell with no saved picture gets those that we drew."""
        cells = dict.fromkeys(piece.cell for piece in answer.pieces)
        saved = {piece.cell for piece in answer.pieces if piece.form in PICTURES}
        code = {number for number, _ in self._context.submission.cells}
        drawn = self._figures() if cells.keys() & code - saved else []
        for cell in cells:
            for piece in answer.pieces:
                if piece.cell == cell:
                    yield Exhibit(piece.form, piece.content)
            if cell not in saved:
                yield from (self._picture(figure) for figure in drawn if figure.cell == cell)

    def _figures(self) -> list[Figure]:
        """Return the figures that the code draws, or none if it fails: the writing still counts."""
        try:
            return Figures(self._context, self._session)()
        except GradeError:
            raise
        except (Exception, Fault):
            return []

    def _picture(self, figure: Figure) -> Exhibit:
        picture = None
        with suppress(Exception, Fault):
            picture = self._session.perform(DrawFigure(figure.number))
        self._session.raise_if_broken()
        if type(picture) is bytes and picture.startswith(b"\x89PNG"):
            return Exhibit("png", b64encode(picture).decode())
        return Exhibit("text", "(A figure could not be drawn. Look in the student's own file.)")


def _bounded(exhibits: Iterable[Exhibit]) -> list[Exhibit]:
    """Keep the exhibits that fit. One that doesn't is passed over, so a picture costs no text."""
    kept, room, left_out = list[Exhibit](), MAX_CHARACTERS, 0
    for exhibit in exhibits:
        if len(kept) < MAX_EXHIBITS and len(exhibit.content) <= room:
            kept.append(exhibit)
            room -= len(exhibit.content)
        else:
            left_out += 1
    if left_out:
        more = count(left_out, "more piece")
        kept.append(Exhibit("text", f"({more} did not fit. Look in the student's own file.)"))
    return kept
