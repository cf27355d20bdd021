"""Saving what was typed, unless it would undo a mark that its author has not seen."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from grader.classroom.marking.final import GradebookRow
from grader.classroom.review.desk import Desk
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
    stale: str = ""  # set where the edit only puts back a mark that was stale
    before: TypedMark | None = None  # the mark before the typing began, of which some may be saved


class Refusal(Struct, frozen=True):
    """Why an edit was not saved."""

    message: str
    is_conflict: bool = False  # then no further typing mends it: the marker has to choose


def save_edits(folder: ClassFolder, edits: Sequence[MarkEdit], desk: Desk) -> list[Refusal | None]:
    """Save the edits. Return for each why it was refused, or None if it was saved."""
    if not edits:
        return []
    rows = desk.by_shown_key(folder.rows)
    with folder.editing_marks(desk.marker) as marks:
        return [_save(edit, rows.get(edit.student), marks) for edit in edits]


def _save(edit: MarkEdit, row: GradebookRow | None, marks: MarkEditor) -> Refusal | None:
    if row is None:
        return Refusal("This student is no longer in the class.")
    edit = replace(edit, student=row.student.key)
    saved = typed_mark(marks.get(edit.student, edit.item))
    if conflicts := list(_conflicts(edit, row, saved)):
        return Refusal("\n".join(conflicts), is_conflict=True)
    try:
        marks.set(edit.student, edit.item, edit.points, edit.comment, confirm=not edit.stale)
    except UsageError as error:
        _take_back_points(edit, saved, marks)
        return Refusal(str(error))
    return None


def _conflicts(edit: MarkEdit, row: GradebookRow, saved: TypedMark) -> Iterator[str]:
    if row.marked_work != edit.work:
        yield "Other work has been graded since. Read it, and press Enter to save."
    known = (edit.over.points, edit.over.comment), (edit.points, edit.comment)
    if (saved.points, saved.comment) not in known:
        theirs = f"{saved.points} {saved.comment}".strip() or "nothing"
        yield f"Another tab or program has changed this mark to: {theirs}"
        yield "At this mark, Enter replaces that with yours, and Esc keeps it."


def _take_back_points(edit: MarkEdit, saved: TypedMark, marks: MarkEditor) -> None:
    """Put the earlier points back, so that the 1 that was saved on the way to 15 is no grade."""
    if (before := edit.before) and before.points != saved.points:
        with suppress(UsageError):
            marks.set(edit.student, edit.item, before.points, saved.comment, not before.stale)
