import tempfile
from pathlib import Path

import click

from grader.course import course_root, list_exercises
from grader.distribution.delivery import check_target
from grader.distribution.left_out import left_out_notes
from grader.distribution.release import students_copy
from grader.report.widgets import progress_bar
from grader.site.build import site_files, warnings
from grader.site.downloads import require_node
from grader.site.folder import check_folder, refuse_site_without_answers, write_site
from grader.storage import write_files
from grader.text import count, printable, shell_word


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--self-study",
    is_flag=True,
    help="For someone with no instructor: include every check, and the solutions.",
)
def command(folder: Path, self_study: bool) -> int:
    """Write the course as static pages, which grade in the browser."""
    exercises = list_exercises()  # says so if there is no course here
    root = course_root() or Path()
    check_target(folder, root, self_study)
    check_folder(folder)
    if self_study:
        refuse_site_without_answers(folder)
    require_node()
    click.echo("The first time, this fetches Python for the browser. Allow a minute.", err=True)
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, root.name)
        with progress_bar("Trying out each exercise") as progress:
            write_files(students_copy(root, self_study=self_study, progress=progress), copy)
        with progress_bar("Writing the site"):
            write_site(site_files(copy), folder)
        for warning in warnings(copy):
            click.echo(printable(f"Warning: {warning}"), err=True)
    for note in [] if self_study else left_out_notes(root):
        click.echo(printable(note))
    if self_study:
        click.echo("It holds every check and solution, so don't give it to a class that you grade.")
    click.echo(printable(f"{folder} has {count(len(exercises), 'exercise')}. To try it:"))
    click.echo(printable(f"    python -m http.server --directory {shell_word(folder)}"))
    return 0
