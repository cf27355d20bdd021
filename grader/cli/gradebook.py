from pathlib import Path
from typing import Any

import click

from grader.text import printable

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_OUT = click.Path(file_okay=False, path_type=Path)
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("folders", metavar="DIR...", nargs=-1, required=True, type=_FOLDER)
@click.option("--out", required=True, type=_OUT, help="Where the gradebook goes.")
@click.option(
    "--weight", "weights", metavar="NAME=N", multiple=True, help="An exercise's [its points]."
)
@click.option(
    "--drop-lowest", metavar="N", type=click.IntRange(0), default=0, help="Leave out N scores."
)
@click.option("--never-drop", metavar="NAME", multiple=True, help="An exercise that always counts.")
@click.option("--missing-as-zero", is_flag=True, help="Count what was not handed in as 0.")
@click.option("--roster", type=_FILE, help="The LMS's CSV file of the whole class, as it is now.")
@click.option("--column", metavar="TITLE", help="Import only the total, to this column of the LMS.")
def command(**options: Any) -> None:
    """Join graded classes into one table and one import file."""
    from grader.classroom.term.book import GradebookOptions, write_gradebook
    from grader.report.widgets import progress_bar

    with progress_bar("Writing the gradebook"):
        lines = list(write_gradebook(GradebookOptions(**options)))
    for line in lines:
        click.echo(printable(line.replace("\n", " ")))
