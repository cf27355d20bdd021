from itertools import count
from pathlib import Path
from time import monotonic
from typing import Any

import click

from grader.cli.common import rubric_judge
from grader.course.loading import load_exercise
from grader.errors import ExerciseError, GraderError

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
    from grader.classroom.grade import ClassOptions, grade_class
    from grader.classroom.terminal import summary_lines
    from grader.report.widgets import progress_bar

    started = monotonic()
    loaded = load_exercise(exercise)
    done = count(1)
    with progress_bar("Grading", time_left=True) as progress:
        summary = grade_class(
            loaded,
            ClassOptions(**options, judge=rubric_judge(loaded)),
            lambda students: progress(next(done), students),
        )
    for line in summary_lines(summary, loaded, options["out"], monotonic() - started):
        click.echo(line)
    statuses = {row.status for row in summary.rows}
    for error in (GraderError, ExerciseError):
        if error.status in statuses:
            return error.exit_code
    return 0
