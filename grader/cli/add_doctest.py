"""`grade add-case --doctest`"""

import click
from click.core import ParameterSource

from grader.course.examples import DoctestEntry
from grader.course.loading import load_exercise
from grader.errors import UsageError
from grader.text import printable

_OWN_OPTIONS = "exercise", "doctest", "name", "why", "from_reference", "visible"


def refuse_other_options(own: tuple[str, ...], subject: str) -> None:
    context = click.get_current_context()
    for option in context.command.params:
        is_given = context.get_parameter_source(str(option.name)) is ParameterSource.COMMANDLINE
        if is_given and option.name not in own:
            raise UsageError(f"{option.opts[0]} doesn't go with {subject}. Leave one of them out.")


def add_doctest_case(
    exercise: str, doctest: str, name: str, why: str, from_reference: bool, visible: bool
) -> int:
    from grader.authoring.add_case import Disagreement
    from grader.authoring.add_doctest import add_doctest

    refuse_other_options(_OWN_OPTIONS, "--doctest")
    loaded = load_exercise(exercise)
    entry = DoctestEntry(name=name.strip(), why=why, doctest=doctest)
    try:
        path, text = add_doctest(loaded, entry, hidden=not visible, from_reference=from_reference)
    except Disagreement as error:
        click.echo(printable(f"Nothing was added. {error}"), err=True)
        return 1
    checked = "The reference agrees." if loaded.reference else "There is no reference to check it."
    advice = "Check each output against the task." if from_reference else checked
    click.echo(printable(f"Added to {loaded.shown(path)}:\n\n{text}\n{advice}"))
    return 0
