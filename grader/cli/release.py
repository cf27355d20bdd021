from pathlib import Path

import click

from grader.course import course_root, list_exercises
from grader.distribution.delivery import Files, check_target, deliver
from grader.distribution.left_out import left_out_notes
from grader.distribution.release import students_copy
from grader.exercise import RELEASE_FILE
from grader.report.widgets import progress_bar
from grader.text import count, how_to_start, printable


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--self-study",
    is_flag=True,
    help="For someone with no instructor: include every check, and the solutions.",
)
def command(folder: Path, self_study: bool) -> int:
    """Write the students' copy of the course that you are in."""
    list_exercises()  # says so if there is no course here
    root = course_root() or Path()
    check_target(folder, root, self_study)
    with progress_bar("Trying out each exercise") as progress:
        files = students_copy(root, self_study=self_study, progress=progress)
    hand_over(files, folder)
    if not self_study:
        for note in left_out_notes(root):
            click.echo(printable(note))
        click.echo("Checked: it holds no hidden test or solution, and it loads without them.")
        return 0
    click.echo("It holds every check and solution, so don't give it to a class that you grade.")
    if folder.resolve().is_relative_to(root):
        click.echo("Note: `grade debug` will work in it only once you move it out of this course.")
    click.echo(how_to_start(folder))
    return 0


def hand_over(files: Files, folder: Path) -> None:
    """Write a copy of the course into the folder, and print what was written, kept and removed."""
    delivery = deliver(files, folder)
    lines = [
        *(f"Kept {name}, which has been changed." for name in delivery.kept),
        *(f"Removed {name}, which is no longer in the course." for name in delivery.removed),
    ]
    exercises = count(sum(name.endswith(RELEASE_FILE) for name in files), "exercise")
    lines.append(f"{folder} has {exercises}; {count(len(delivery.written), 'file')} written.")
    click.echo(printable("\n".join(lines)))
