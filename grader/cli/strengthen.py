from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.course import load_exercise
from grader.errors import UsageError
from grader.exercise import Exercise
from grader.text import printable

if TYPE_CHECKING:
    from grader.submission import Submission


@click.command()
@click.argument("exercise")
@click.argument("submissions", required=False, type=click.Path(exists=True, path_type=Path))
@click.option("--write", is_flag=True, help="Add what is found to the hidden checks.")
@click.option("--jobs", type=click.IntRange(1), help="How many to run at once [all cores].")
@click.option("--allow-unconfined", is_flag=True, help="Run even if hidden tests can be read.")
def command(
    exercise: str, submissions: Path | None, write: bool, jobs: int | None, allow_unconfined: bool
) -> int:
    """Find the hidden cases that EXERCISE lacks, from its mutants or a class's SUBMISSIONS."""
    from grader.authoring.strengthen.classwork import Classwork
    from grader.authoring.strengthen.strengthening import strengthen
    from grader.authoring.strengthen.terminal import strengthening_lines
    from grader.report.widgets import progress_bar

    loaded, work = load_exercise(exercise), None
    with progress_bar("Searching") as progress:
        if submissions:
            handed_in, unreadable = _read_class(loaded, submissions)
            work = Classwork(handed_in, submissions.resolve(), unreadable, jobs, allow_unconfined)
        found = strengthen(loaded, work, progress)
    for line in strengthening_lines(found):
        click.echo(line)
    if not (found.proposals or found.property_source):
        click.echo("\nThere is nothing to add.")
    elif write:
        files = " and ".join(found.write())
        then = "grade the class again" if work else f"run `grade verify {loaded.name}`"
        click.echo(printable(f"\nAdded to {files}.\nCheck that against the task, and {then}."))
    else:
        click.echo("\nNothing was changed. To add this, run the command again with --write.")
    return 0


def _read_class(exercise: Exercise, download: Path) -> tuple[dict[str, "Submission"], int]:
    """Return each student's work as `grade class` reads it, and the number who have none."""
    from grader.classroom.grading.own_work import read_work
    from grader.classroom.lms.class_list import read_class_list
    from grader.submission.archives import open_download

    found = {}
    with open_download(download) as files:
        students = read_class_list(exercise.title, None, None, None, None).students(exercise, files)
        for student in students:
            with suppress(UsageError):
                found[student.key] = read_work(exercise, student)[1]
    if not found:
        raise UsageError(f"{download} holds no submissions.")
    return found, len(students) - len(found)
