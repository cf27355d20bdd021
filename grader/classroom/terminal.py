"""What `grade class` prints when it has finished."""

from collections.abc import Iterator
from pathlib import Path

from grader.classroom.grade import Summary
from grader.course.exercise import Exercise
from grader.text import count, printable

_LISTED = 20  # students under one heading
_LINE_LIMIT = 300


def summary_lines(summary: Summary, exercise: Exercise, out: Path, seconds: float) -> Iterator[str]:
    """Each is one line that is safe to print, whatever the students called their files."""
    lines = [
        *_totals(summary, seconds),
        *_changes(summary),
        *_notes(summary),
        *_files(summary, out),
    ]
    for line in lines:
        yield printable(line.replace("\n", " "), _LINE_LIMIT)
    if exercise.lacks_hidden_checks:
        yield "This is a students' copy of the course, so no hidden check was run."


def _totals(summary: Summary, seconds: float) -> Iterator[str]:
    scores = [row.score for row in summary.rows if row.score is not None]
    students = count(len(summary.rows), "student")
    line = f"Graded {len(scores)} of {students} in {seconds:.1f} s."
    if scores:
        mean = sum(scores) / len(scores)
        line += f" Mean {mean:.1f}/{summary.max_score:g}."
    yield line
    checks = count(summary.work.checks_run, "check")
    submissions = count(summary.work.distinct, "distinct submission")
    yield f"Ran {checks} on {submissions}."


def _changes(summary: Summary) -> Iterator[str]:
    if not summary.earlier:
        return
    changes = []
    for row in summary.rows:
        before = summary.earlier.get(row.student.key, row.score)
        if before != row.score:
            changes.append(f"  {row.student.key}: {_score(before)} -> {_score(row.score)}")
    ending = ":" if changes else "."
    yield f"{count(len(changes), 'score')} changed since the last run{ending}"
    yield from changes


def _notes(summary: Summary) -> Iterator[str]:
    ungraded, noted = [], []
    for row in summary.rows:
        if row.score is None:
            ungraded.append(f"{row.student.key} ({row.status}): {row.notes}")
        elif row.notes:
            noted.append(f"{row.student.key}: {row.notes}")
    yield from _listed("Not graded", ungraded)
    yield from _listed("Graded, with a note", noted)


def _files(summary: Summary, out: Path) -> Iterator[str]:
    if summary.lms_points != summary.max_score:
        yield f"The LMS marks this out of {summary.lms_points:g}, so its file has scaled scores."
    yield f"Wrote {', '.join(summary.files)}, results/ and feedback/ in {out}"


def _listed(heading: str, lines: list[str]) -> Iterator[str]:
    if lines:
        yield f"{heading}:"
        yield from (f"  {line}" for line in lines[:_LISTED])
    if len(lines) > _LISTED:
        yield f"  and {len(lines) - _LISTED} more, in grades.csv"


def _score(score: float | None) -> str:
    return "no score" if score is None else f"{score:g}"
