"""What the forms of `grade add-case` share."""

from collections.abc import Callable, Collection
from pathlib import Path

import click
from click.core import ParameterSource

from grader.errors import UsageError
from grader.exercise import Exercise
from grader.text import printable

_SHARED_OPTIONS = "exercise", "name", "why", "from_reference", "visible"


def refuse_other_options(own: Collection[str], subject: str) -> None:
    context = click.get_current_context()
    for option in context.command.params:
        is_given = context.get_parameter_source(str(option.name)) is ParameterSource.COMMANDLINE
        if is_given and option.name not in (*_SHARED_OPTIONS, *own):
            raise UsageError(f"{option.opts[0]} doesn't go with {subject}. Leave one of them out.")


def add_and_tell(
    exercise: Exercise, add: Callable[[], tuple[Path, str]], from_reference: bool, expected: str
) -> int:
    """Gives the exit code. `expected` names what to check, where the reference gave it."""
    from grader.authoring.add_case import Disagreement

    try:
        path, text = add()
    except Disagreement as error:
        click.echo(printable(f"Nothing was added. {error}"), err=True)
        return 1
    if from_reference:
        advice = f"Check {expected} against the task."
    elif exercise.reference:
        advice = "The reference agrees."
    else:
        advice = "There is no reference to check it."
    click.echo(printable(f"Added to {exercise.shown(path)}:\n\n{text}\n{advice}"))
    return 0
