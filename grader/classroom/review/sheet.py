"""The whole class as the page holds it, so that moving through it never waits for the server."""

from collections import Counter, defaultdict
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from grader.classroom.analysis.groups import FailureGroup, wrong_alike
from grader.classroom.cells import number
from grader.classroom.marking.final import FinalGrade, GradebookRow
from grader.classroom.marking.marks import Mark
from grader.classroom.marking.names import BONUS, TOTAL
from grader.classroom.outputs.results import lateness_in_words
from grader.classroom.review.desk import Desk
from grader.classroom.storage.folder import ClassFolder
from grader.text import rounding_apart


class TypedMark(Struct, frozen=True):
    """A mark as the text of its two boxes."""

    points: str = ""
    comment: str = ""
    stale: str = ""


class SheetItem(Struct, frozen=True):
    """Something that can be marked: a check, the whole work, or a bonus."""

    id: str
    name: str
    points: float
    by_hand: bool = False
    criterion: str = ""
    extra: bool = False


class SheetStudent(Struct, frozen=True):
    """One student as the page shows them. Items are named by their ids."""

    key: str
    name: str  # with the key, where a classmate has the same name
    work: str
    grade: str
    notes: str
    marks: dict[str, TypedMark]
    unmarked: list[str]
    failed: list[str]
    by_model: list[str]
    earlier_lines: dict[str, list[str]]  # that their comment once had, and others still have
    markers: dict[str, str] = {}  # who gave each mark, where that is known
    is_mine: bool = False  # they are in this marker's share of the class


class ReviewSheet(Struct, frozen=True):
    """All that the page holds of the class."""

    items: list[SheetItem]
    students: list[SheetStudent]
    groups: list[FailureGroup]


def sheet_of(folder: ClassFolder, desk: Desk) -> ReviewSheet:
    """Make the page's data.

    Of the items, those left to a person come first, then the total, the other checks and the bonus.
    """
    rows = folder.rows
    written = [item for row in rows for item in row.final.items]
    by_hand = {item.id for item in written if item.automatic is None or item.by_model}
    checks = [
        SheetItem(
            id=check.id,
            name=f"{check.question}: {check.name}" if check.question else check.name,
            points=round(check.points, 6),
            by_hand=check.id in by_hand,
            criterion=check.criterion,
            extra=check.extra,
        )
        for check in folder.info.checks
    ]
    whole = SheetItem(TOTAL, "The whole work", round(folder.info.max_score, 6))
    items = [whole, *checks, SheetItem(BONUS, "A bonus", 0)]
    sheet = ReviewSheet(
        items=sorted(items, key=lambda item: not item.by_hand),
        students=_students(folder, desk.share([row.student.key for row in rows if row.work])),
        groups=wrong_alike(folder),
    )
    return _without_names(sheet, desk.pseudonym) if desk.pseudonym else sheet


def _without_names(sheet: ReviewSheet, pseudonym: Callable[[str], str]) -> ReviewSheet:
    """Call each student by a pseudonym. The order would give names away too, as could the notes."""
    students = [
        replace(each, key=pseudonym(each.key), name=pseudonym(each.key), notes="")
        for each in sheet.students
    ]
    groups = [
        FailureGroup(each.title, each.hint, sorted(map(pseudonym, each.members)))
        for each in sheet.groups
    ]
    return replace(sheet, students=sorted(students, key=lambda each: each.key), groups=groups)


def typed_mark(mark: Mark | None) -> TypedMark:
    """Return a mark as the text of its boxes, which are both empty if there is no mark."""
    return TypedMark(number(mark.points), mark.comment, mark.stale) if mark else TypedMark()


def _students(folder: ClassFolder, share: set[str]) -> list[SheetStudent]:
    marks = {row.student.key: _marks(row.final) for row in folder.rows}
    in_use: dict[str, set[str]] = defaultdict(set)  # the lines of everyone's comments, by item
    for own in marks.values():
        for item, mark in own.items():
            in_use[item] |= _lines(mark.comment)
    names = Counter(row.student.name.casefold() for row in folder.rows)
    students = []
    for row in folder.rows:
        key, name = row.student.key, row.student.name
        if name and names[name.casefold()] > 1:
            name = f"{name} ({key})"
        earlier = {
            item: sorted(_lines("\n".join(folder.comments_so_far(key, item))) & in_use[item])
            for item in marks[key]
        }
        markers = {item: who for item in marks[key] if (who := folder.marker_of(key, item))}
        student = _student(row, name or key, marks[key], earlier)
        students.append(replace(student, markers=markers, is_mine=key in share))
    return students


def _marks(final: FinalGrade) -> dict[str, TypedMark]:
    marks = {item.id: Mark(item.points, item.comment, item.stale) for item in final.items}
    others = {TOTAL: final.total} | ({BONUS: final.bonus} if final.bonus else {})
    return {item: typed_mark(mark) for item, mark in (marks | others).items()}


def _lines(comment: str) -> set[str]:
    return {line.strip() for line in comment.splitlines()}


def _student(
    row: GradebookRow, name: str, marks: dict[str, TypedMark], earlier: dict[str, list[str]]
) -> SheetStudent:
    final = row.final
    waiting = [item.id for item in final.unmarked]
    if final.state == "unmarked" and final.bonus and final.bonus.points and final.bonus.stale:
        waiting.append(BONUS)
    is_total_stale = final.state == "unmarked" and marks[TOTAL].points and marks[TOTAL].stale
    needs_total = is_total_stale or (final.state == "not_graded" and row.work)
    return SheetStudent(
        key=row.student.key,
        name=name,
        work=row.marked_work,
        grade=f"{_grade(final)} {lateness_in_words(row)}".strip(),
        notes=row.notes,
        marks=marks,
        unmarked=[TOTAL] if needs_total else waiting,
        failed=[check.id for check in row.report.checks if check.failed] if row.report else [],
        by_model=[item.id for item in final.items if item.by_model],
        earlier_lines={item: lines for item, lines in earlier.items() if lines},
    )


def _grade(final: FinalGrade) -> str:
    write = rounding_apart(final.score, final.out_of)
    figures = final.raw, final.so_far, final.penalty, final.score, final.out_of
    raw, so_far, penalty, score, out_of = (write(each or 0) for each in figures)
    return {
        "final": f"Raw {raw}, penalty {penalty}, final {score} of {out_of}.",
        "unmarked": f"{so_far} of {out_of} so far.",
        "lateness_unknown": f"Raw {raw} of {out_of}. The penalty is not known.",
        "not_graded": "Not graded. A mark for the whole work gives a grade.",
        "excused": "Excused.",
    }[final.state]
