from collections.abc import Iterator
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any

import click

from grader.cli.common import rubric_judge
from grader.course import load_exercise
from grader.errors import ExerciseError, GraderError
from grader.text import count, printable

if TYPE_CHECKING:
    from grader.classroom.grade import Summary

_LISTED = 20
_FOLDER = click.Path(file_okay=False, path_type=Path)
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("exercise")
@click.argument("submissions", type=click.Path(exists=True, path_type=Path))
@click.option("--out", required=True, type=_FOLDER, help="Where results go. Reuse it to regrade.")
@click.option("--roster", type=_FILE, help="The LMS's CSV file of the whole class.")
@click.option("--column", metavar="TITLE", help="The LMS's column for the grades.")
@click.option("--jobs", type=click.IntRange(1), help="How many to grade at once [all cores].")
@click.option("--cluster", metavar="ADDRESS", help="Grade on this Dask scheduler's workers.")
@click.option("--allow-unconfined", is_flag=True, help="Grade even if hidden tests can be read.")
def command(exercise: str, **options: Any) -> int:
    """Grade a class: a folder of submissions, or the LMS's zip."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from grader.classroom.grade import Options, grade_class

    started, loaded, console = monotonic(), load_exercise(exercise), Console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("Grading", total=None)
        summary = grade_class(
            loaded,
            Options(**options, judge=rubric_judge(loaded)),
            lambda students: bar.update(task, total=students, advance=1),
        )
    for line in _lines(summary, options["out"], monotonic() - started):
        click.echo(printable(line.replace("\n", " "), 300))
    if loaded.release and loaded.release.hidden and not loaded.hidden_folder.is_dir():
        click.echo("This is a students' copy of the course, so no hidden check was run.")
    statuses = {row.status for row in summary.rows}
    return next((e.exit_code for e in (GraderError, ExerciseError) if e.status in statuses), 0)


def _lines(summary: "Summary", out: Path, seconds: float) -> Iterator[str]:
    rows, work, earlier = summary.rows, summary.work, summary.earlier
    scores = [row.score for row in rows if row.score is not None]
    mean = f" Mean {sum(scores) / len(scores):.1f}/{summary.max_score:g}." if scores else ""
    yield f"Graded {len(scores)} of {count(len(rows), 'student')} in {seconds:.1f} s.{mean}"
    yield f"Ran {count(work.checks_run, 'check')} on {count(work.distinct, 'distinct submission')}."
    changes = [
        f"{row.student.key}: {_score(earlier[row.student.key])} -> {_score(row.score)}"
        for row in rows
        if earlier.get(row.student.key, row.score) != row.score
    ]
    if earlier:
        yield f"{count(len(changes), 'score')} changed since the last run{':' if changes else '.'}"
        yield from (f"  {change}" for change in changes)
    doubts = [row for row in rows if row.score is None]
    yield from _listed("Not graded", [f"{r.student.key} ({r.status}): {r.notes}" for r in doubts])
    noted = [row for row in rows if row.score is not None and row.notes]
    yield from _listed("Graded, with a note", [f"{row.student.key}: {row.notes}" for row in noted])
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
