"""Saving what was typed, unless it would undo a mark that its author has not seen."""

from collections.abc import Sequence

from msgspec import Struct

from grader.classroom.marking.final import GradebookRow
from grader.classroom.review.sheet import TypedMark, typed_mark
from grader.classroom.storage.folder import ClassFolder, MarkEditor
from grader.errors import UsageError


class MarkEdit(Struct, frozen=True):
    """A mark that was typed on the page, with what the page showed at the time."""

    student: str
    item: str
    points: str
    comment: str
    over: TypedMark  # the mark that the page showed
    work: str  # and the work that it showed


def save_edits(folder: ClassFolder, edits: Sequence[MarkEdit]) -> list[str]:
    """Save the edits. Return for each why it was refused, or "" if it was saved."""
    if not edits:
        return []
    rows = {row.student.key: row for row in folder.rows}
    refusals = []
    with folder.editing_marks() as marks:
        for edit in edits:
            row = rows.get(edit.student)
            try:
                _save(edit, row, marks)
                refusals.append("")
            except UsageError as error:
                name = row.student.name if row else ""
                refusals.append(f"{name or edit.student}: {error}")
    return refusals


def _save(edit: MarkEdit, row: GradebookRow | None, marks: MarkEditor) -> None:
    if row and row.marked_work != edit.work:
        raise UsageError("Other work has been graded since. Read it, and press Enter to save.")
    saved = typed_mark(marks.get(edit.student, edit.item))
    known = (edit.over.points, edit.over.comment), (edit.points, edit.comment)
    if (saved.points, saved.comment) not in known:
        theirs = f"{saved.points} {saved.comment}".strip() or "nothing"
        raise UsageError(
            f"Another tab or program has changed this mark to: {theirs}\n"
            "Enter replaces that with yours, and Esc keeps it."
        )
    marks.set(edit.student, edit.item, edit.points, edit.comment)
