import os
from itertools import count
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any

import click

from grader.cli.common import rubric_judge
from grader.course import load_exercise
from grader.errors import ExerciseError, GraderError, UsageError
from grader.exercise import Exercise

if TYPE_CHECKING:
    from grader.classroom.grading.grade import ClassOptions

_FOLDER = click.Path(file_okay=False, path_type=Path)
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("exercises", metavar="EXERCISE...", nargs=-1, required=True)
@click.argument("submissions", type=click.Path(exists=True, path_type=Path))
@click.option("--out", required=True, type=_FOLDER, help="Where results go. Reuse it to regrade.")
@click.option("--roster", type=_FILE, help="The LMS's CSV file of the whole class.")
@click.option("--groups", type=_FILE, help="A CSV file of who is in which group.")
@click.option("--column", metavar="TITLE", help="The LMS's column for the grades.")
@click.option("--similar", is_flag=True, help="Also list pairs of similar submissions.")
@click.option(
    "--restore-marks/--accept-edits",
    "restore",
    default=None,
    help="Put back the marks that marks.csv has lost, or go on without them.",
)
@click.option("--jobs", type=click.IntRange(1), help="How many to grade at once [all cores].")
@click.option("--cluster", metavar="ADDRESS", help="Grade on this Dask scheduler's workers.")
@click.option("--allow-unconfined", is_flag=True, help="Grade even if hidden tests can be read.")
def command(exercises: tuple[str, ...], **options: Any) -> int:
    """Grade a class: a folder of submissions, or the LMS's zip.

    With several exercises, each gets a folder of its own in --out.
    """
    from grader.classroom.grading.grade import ClassOptions

    loaded = [load_exercise(given) for given in exercises]
    together = loaded if len(loaded) > 1 else []
    if len({exercise.name for exercise in loaded}) < len(loaded):
        raise UsageError("Two of the exercises have one name, and would share a folder.")
    if together and options["column"]:
        raise UsageError("--column is for one exercise. Give it to `grade gradebook` for the sum.")
    options["model_is_set"] = bool(os.environ.get("GRADE_MODEL"))
    statuses = set()
    for exercise in loaded:
        if together:
            click.echo(f"== {exercise.name}")
        judge = rubric_judge(exercise)
        statuses |= _grade(exercise, ClassOptions(**options, judge=judge, together=together))
    if together:
        click.echo(f"To join them, run: grade gradebook {options['out']} --out DIR")
    for error in (GraderError, ExerciseError):
        if error.status in statuses:
            return error.exit_code
    return 0


def _grade(exercise: Exercise, options: "ClassOptions") -> set[str]:
    """Grade one exercise for the class, print the summary, and return the statuses of its rows."""
    from grader.classroom.grading.grade import grade_class
    from grader.classroom.terminal import summary_lines
    from grader.report.widgets import progress_bar

    started, done = monotonic(), count(1)
    with progress_bar("Grading", time_left=True) as progress:
        summary = grade_class(exercise, options, lambda students: progress(next(done), students))
    out = options.folder_for(exercise)
    for line in summary_lines(summary, exercise, out, monotonic() - started):
        click.echo(line)
    return {row.status for row in summary.rows}
