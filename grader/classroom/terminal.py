"""What `grade class` prints when it has finished."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from grader.classroom.cells import number
from grader.classroom.grading.grade import ClassRunSummary
from grader.classroom.marking.final import GradebookRow
from grader.classroom.marking.late_file import LATE_FILE
from grader.classroom.marking.marks import MARKS_FILE
from grader.exercise import Exercise
from grader.text import count, printable

_LISTED = 20  # students under one heading
_LINE_LIMIT = 300


def summary_lines(
    summary: ClassRunSummary, exercise: Exercise, out: Path, seconds: float
) -> Iterator[str]:
    """Yield the summary of a run.

    Each line is safe to print, whatever the students called their files.
    """
    lines = [
        *_totals(summary, seconds),
        *_changes(summary),
        *_notes(summary),
        *_finals(summary),
        *waiting_lines(summary.rows, out),
        *_files(summary, out),
    ]
    for line in lines:
        yield printable(line.replace("\n", " "), _LINE_LIMIT)
    if exercise.lacks_hidden_checks:
        yield "This is a students' copy of the course, so no hidden check was run."
    elif exercise.reference and exercise.cases and any(map(_has_full_marks, summary.rows)):
        yield f"To find wrong work with full marks: grade strengthen {exercise.name} SUBMISSIONS"


def _has_full_marks(row: GradebookRow) -> bool:
    return row.report is not None and not any(check.failed for check in row.report.checks)


def waiting_lines(rows: Sequence[GradebookRow], out: Path) -> list[str]:
    """Return lines on what the final scores still wait for, each said once for the class."""
    return [*_marking(rows, out), *_lateness(rows)]


def _totals(summary: ClassRunSummary, seconds: float) -> Iterator[str]:
    graded = [row.report for row in summary.rows if row.report]
    scores = [report.score for report in graded]
    students = count(len(summary.rows), "student")
    line = f"Graded {len(scores)} of {students} in {seconds:.1f} s."
    if out_of := max((report.max_score for report in graded), default=0):
        part = "" if out_of == summary.max_score else ", without what is left to a person"
        line += f" Mean {sum(scores) / len(scores):.1f}/{out_of:g}{part}."
    yield line
    checks = count(summary.work_done.checks_run, "check")
    submissions = count(summary.work_done.distinct, "distinct submission")
    yield f"Ran {checks} on {submissions}."


def _changes(summary: ClassRunSummary) -> Iterator[str]:
    if not summary.earlier:
        return
    changes = []
    for row in summary.rows:
        before = summary.earlier.get(row.student.key, row.score)
        if number(before) != number(row.score):
            changes.append(f"  {row.student.key}: {_score(before)} -> {_score(row.score)}")
    ending = ":" if changes else "."
    yield f"{count(len(changes), 'score')} changed since the last run{ending}"
    yield from changes


def _notes(summary: ClassRunSummary) -> Iterator[str]:
    ungraded, noted = [], []
    for row in summary.rows:
        notes = " ".join([row.note, *row.student.notes]).strip()
        if row.score is None:
            if row.final.state == "not_graded" or row.status != "needs_review":
                ungraded.append(f"{row.student.key} ({row.status}): {notes}")
        elif notes:
            noted.append(f"{row.student.key}: {notes}")
    yield from _listed("Not graded", ungraded)
    yield from _listed("Graded, with a note", noted)


def _finals(summary: ClassRunSummary) -> Iterator[str]:
    """Yield the lines on final scores.

    Their mean is left out while they all equal the checks' scores.
    """
    rows = summary.rows
    scores = [row.final.score for row in rows if row.final.score is not None]
    if scores and any(row.final.score != row.score for row in rows):
        mean = f"{sum(scores) / len(scores):.1f}/{summary.max_score:g}"
        yield f"Final scores for {len(scores)} of {count(len(rows), 'student')}. Mean {mean}."
    late = [row for row in rows if row.final.penalty and row.final.score is not None]
    yield from _listed("With a penalty", [_about(row, row.final.arithmetic) for row in late])
    if excused := [row.student.key for row in rows if row.final.excused]:
        yield f"Excused: {', '.join(excused)}."


def _marking(rows: Sequence[GradebookRow], out: Path) -> Iterator[str]:
    never_marked = ([each for each in row.final.unmarked if each.points is None] for row in rows)
    if waiting := list(filter(None, never_marked)):
        unmarked = Counter(item.name for items in waiting for item in items)
        items = ", ".join(f"{name} ({students})" for name, students in unmarked.items())
        yield f"Left to a person: {items}."
        yield (
            f"No final score yet for {count(len(waiting), 'student')} with unmarked items, and "
            f"no grade in the LMS's file. Run `grade review {out}`, or fill in {MARKS_FILE}."
        )
    stale = [_about(row, ", ".join(row.final.stale)) for row in rows if row.final.stale]
    yield from _listed("Marks to confirm", stale)
    if stale:
        yield (
            "Their points give no final score until then. Mark them again, or run "
            f"`grade review {out} --confirm-marks` to keep them all."
        )


def _lateness(rows: Sequence[GradebookRow]) -> Iterator[str]:
    if unknown := [row for row in rows if row.final.state == "lateness_unknown"]:
        lines = [_about(row, row.final.lateness.note) for row in unknown]
        yield from _listed("Lateness not known", lines)
        yield (
            "They have no final score, and no grade in the LMS's file. "
            f"Give `submitted` or `assume_late_by` in {LATE_FILE}."
        )
    if unsaid := sum(row.final.is_untimed for row in rows):
        yield (
            f"The download doesn't say when {count(unsaid, 'student')} handed in, so they have "
            f"no penalty. Give `submitted` in {LATE_FILE} for any who were late."
        )


def _about(row: GradebookRow, text: str) -> str:
    return f"{row.student.key}: {text}"


def _files(summary: ClassRunSummary, out: Path) -> Iterator[str]:
    yield from summary.written.notes
    yield f"Wrote {', '.join(summary.written.files)}, results/ and feedback/ in {out}"


def _listed(heading: str, lines: list[str]) -> Iterator[str]:
    if lines:
        yield f"{heading}:"
        yield from (f"  {line}" for line in lines[:_LISTED])
    if len(lines) > _LISTED:
        yield f"  and {len(lines) - _LISTED} more, in grades.csv"


def _score(score: float | None) -> str:
    return "no score" if score is None else f"{score:g}"
