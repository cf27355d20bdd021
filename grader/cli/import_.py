import os
from pathlib import Path

import click

from grader.authoring.importing.output import ImportedExercise
from grader.authoring.nbgrader.importing import import_nbgrader
from grader.authoring.otter.importing import import_otter
from grader.course import course_root
from grader.text import printable


@click.group()
def command() -> None:
    """Make an exercise of another grader's assignment."""


@command.command()
@click.argument("notebook", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--name", required=True, help="The name of the exercise, such as hw01.")
@click.option(
    "--tests",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="The folder of test files. By default `tests`, beside the notebook.",
)
def otter(notebook: Path, name: str, tests: Path | None) -> int:
    """Write an otter-grader assignment into the course in the current folder.

    NOTEBOOK is the instructor's, the autograder's or the students'.
    """
    root = course_root() or Path.cwd()
    return _report(import_otter(root, notebook, name, tests), root, name)


@command.command()
@click.argument("notebook", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--name", required=True, help="The name of the exercise, such as ps1.")
def nbgrader(notebook: Path, name: str) -> int:
    """Write a notebook of an nbgrader assignment into the course in the current folder.

    NOTEBOOK is the instructor's, from the folder `source`.
    """
    root = course_root() or Path.cwd()
    return _report(import_nbgrader(root, notebook, name), root, name)


def _report(imported: ImportedExercise, root: Path, name: str) -> int:
    written = "".join(f"  {os.path.relpath(root / path)}\n" for path in imported.files)
    parts = [f"Wrote:\n{written}", f"{imported.summary}\n"]
    if imported.notes:
        parts.append("Look at these:\n" + "".join(f"  - {note}\n" for note in imported.notes))
    if imported.has_reference:
        parts.append(f"Next: run `grade verify {name}`.")
    else:
        parts.append(
            f"Next: save a solved notebook as solutions/{name}/reference.ipynb, "
            f"and run `grade verify {name}`."
        )
    click.echo(printable("\n".join(parts)))
    return 0
