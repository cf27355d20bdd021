from pathlib import Path

import click

from grader.course import load_exercise
from grader.distribution.reset import reset
from grader.errors import UsageError
from grader.text import printable


@click.command()
@click.argument("exercise")
def command(exercise: str) -> int:
    """Start an exercise afresh. Your old file is kept beside the stub."""
    loaded, given = load_exercise(exercise), Path(exercise)
    if given.is_file() and given.name not in (loaded.stub.name, loaded.notebook.name):
        raise UsageError(f"grade reset restores only the exercise's stub, and not {exercise}.")
    is_changed = False
    for step in reset(loaded):
        click.echo(printable(step))
        is_changed = True
    if not is_changed:
        stub = loaded.starter if loaded.needs_main_file else loaded.folder
        click.echo(printable(f"{loaded.shown(stub)} is the stub already."))
    return 0
