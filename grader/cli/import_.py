import os
from pathlib import Path

import click

from grader.authoring.otter.importing import ImportedExercise, import_otter
from grader.course import course_root
from grader.report import total
from grader.text import count, printable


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
    imported = import_otter(root, notebook, name, tests)
    written = "".join(f"  {os.path.relpath(root / path)}\n" for path in imported.files)
    parts = [f"Wrote:\n{written}", f"{_summary(imported)}\n"]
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


def _summary(imported: ImportedExercise) -> str:
    cases = [case for question in imported.questions for case in question.cases]
    hidden = sum(case.hidden for case in cases)
    summary = (
        f"{count(len(imported.questions), 'question')} with {count(len(cases), 'case')} "
        f"({hidden} hidden), for {count(total(case.points for case in cases), 'point')}."
    )
    if imported.manual:
        points = count(total(question.points for question in imported.manual), "point")
        summary += f" Left to a person: {count(len(imported.manual), 'question')}, for {points}."
    return summary
