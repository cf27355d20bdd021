"""The whole class as the page holds it, so that moving through it never waits for the server."""

from msgspec import Struct

from grader.classroom.analysis.groups import FailureGroup, wrong_alike
from grader.classroom.cells import number
from grader.classroom.marking.final import FinalGrade, GradebookRow
from grader.classroom.marking.marks import Mark
from grader.classroom.marking.names import TOTAL
from grader.classroom.storage.folder import ClassFolder


class TypedMark(Struct, frozen=True):
    """A mark as the text of its two boxes."""

    points: str = ""
    comment: str = ""
    stale: str = ""


class SheetItem(Struct, frozen=True):
    """Something that can be marked: a check, or the whole work."""

    id: str
    name: str
    points: float
    by_hand: bool = False
    criterion: str = ""


class SheetStudent(Struct, frozen=True):
    """One student as the page shows them. Items are named by their ids."""

    key: str
    name: str
    submission: str
    work: str
    grade: str
    notes: str
    marks: dict[str, TypedMark]
    unmarked: list[str]
    failed: list[str]


class ReviewSheet(Struct, frozen=True):
    """All that the page holds of the class."""

    items: list[SheetItem]
    students: list[SheetStudent]
    groups: list[FailureGroup]


def sheet_of(folder: ClassFolder) -> ReviewSheet:
    """Make the page's data.

    Of the items, those left to a person come first, then the total, and then the other checks.
    """
    rows = folder.rows
    by_hand = {item.id for row in rows for item in row.final.items if item.automatic is None}
    checks = [
        SheetItem(check.id, check.name, check.points, check.id in by_hand, check.criterion)
        for check in folder.info.checks
    ]
    items = [SheetItem(TOTAL, "The whole work", folder.info.max_score), *checks]
    return ReviewSheet(
        items=sorted(items, key=lambda item: not item.by_hand),
        students=[_student(row) for row in rows],
        groups=wrong_alike(folder),
    )


def typed_mark(mark: Mark | None) -> TypedMark:
    """Return a mark as the text of its boxes, which are both empty if there is no mark."""
    return TypedMark(number(mark.points), mark.comment, mark.stale) if mark else TypedMark()


def _student(row: GradebookRow) -> SheetStudent:
    final = row.final
    marks = {item.id: Mark(item.points, item.comment, item.stale) for item in final.items}
    if final.total:
        marks[TOTAL] = final.total
    waiting = [item.id for item in final.unmarked]
    needs_total = final.state == "not_graded" and bool(row.work)
    return SheetStudent(
        key=row.student.key,
        name=row.student.name or row.student.key,
        submission=row.submission,
        work=row.marked_work,
        grade=f"{_grade(final)} {final.lateness.note}".strip(),
        notes=row.notes,
        marks={item: typed_mark(mark) for item, mark in marks.items()},
        unmarked=[TOTAL] if needs_total else waiting,
        failed=[check.id for check in row.report.checks if check.failed] if row.report else [],
    )


def _grade(final: FinalGrade) -> str:
    raw, score, out_of = number(final.raw), number(final.score), number(final.out_of)
    return {
        "final": f"Raw {raw}, penalty {number(final.penalty)}, final {score} of {out_of}.",
        "unmarked": f"{number(final.so_far)} of {out_of} so far.",
        "lateness_unknown": f"Raw {raw} of {out_of}. The penalty is not known.",
        "not_graded": "Not graded. A mark for the whole work gives a grade.",
        "excused": "Excused.",
    }[final.state]
