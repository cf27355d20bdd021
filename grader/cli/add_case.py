from functools import partial
from typing import Any

import click
from msgspec import UNSET

from grader.cli.add_doctest import add_doctest_case
from grader.cli.add_run import add_run_case, given_options, run_options
from grader.cli.adding import add_and_tell
from grader.course import load_exercise
from grader.errors import UsageError
from grader.exercise import CaseEntry
from grader.exercise.layout import checks_folders


@click.command()
@click.argument("exercise")
@click.option("--input", "inputs", default="{}", metavar="YAML", help="Such as '{xs: [1, 2]}'.")
@click.option("--expect", metavar="YAML", help="The value, worked out from the task.")
@click.option("--raises", metavar="NAME", help="The exception, in place of a value.")
@click.option("--doctest", metavar="TEXT", help="`>>> ` examples, in place of a call.")
@run_options
@click.option("--from-reference", is_flag=True, help="Expect whatever the reference returns.")
@click.option("--name", default="", help="Students see it, even for a hidden case.")
@click.option("--why", default="", help="How the value follows from the task.")
@click.option("--function", help="Needed where the exercise has several.")
@click.option("--tolerance", type=click.FloatRange(0, 1e9), help="Absolute, for numbers.")
@click.option("--any-order", is_flag=True, help="Accept the result's items in any order.")
@click.option("--visible", is_flag=True, help="Show the case to students.")
def command(
    exercise: str,
    inputs: str,
    expect: str | None,
    raises: str | None,
    doctest: str | None,
    from_reference: bool,
    name: str,
    why: str,
    function: str | None,
    tolerance: float | None,
    any_order: bool,
    visible: bool,
    **of_a_run: Any,
) -> int:
    """Append a hidden case, if the reference agrees with it."""
    from grader.authoring.add_case import add_case
    from grader.exercise.yaml.writing import read_value

    if doctest is not None:
        return add_doctest_case(exercise, doctest, name, why, from_reference, visible)
    if run := given_options(of_a_run):
        return add_run_case(exercise, run, name, why, from_reference, visible)
    if (expect is not None) + bool(raises) + from_reference != 1:
        raise UsageError("Give exactly one of --expect, --raises and --from-reference.")
    loaded = load_exercise(exercise)
    folders = checks_folders(loaded, hidden=not visible)
    given = read_value(inputs, "--input", folders)
    if not isinstance(given, dict) or not all(isinstance(key, str) for key in given):
        raise UsageError("--input needs the parameters' names, such as '{xs: [1, 2]}'.")
    value = UNSET if expect is None else read_value(expect, "--expect", folders)
    entry = CaseEntry(
        name.strip(), given, value, raises, function, why, tolerance=tolerance, any_order=any_order
    )
    add = partial(add_case, loaded, entry, hidden=not visible)
    return add_and_tell(loaded, add, from_reference, "the value")
