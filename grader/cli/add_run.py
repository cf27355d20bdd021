"""`grade add-case --run`"""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import click

from grader.cli.adding import add_and_tell, refuse_other_options
from grader.course import load_exercise
from grader.errors import UsageError

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = [
    click.option("--run", metavar="YAML", help="Such as '{args: [50], stdin: [25, 10]}'."),
    click.option("--prints", metavar="TEXT", help="The whole output of a --run."),
    click.option("--prints-in-order", metavar="TEXT", multiple=True, help="A part of it. Repeat."),
    click.option("--prints-match", metavar="REGEX", help="What can be found in it."),
    click.option("--writes", metavar="YAML", help="Such as '{receipt.txt: paid 60}'."),
    click.option("--waits", is_flag=True, help="It must ask for more input."),
    click.option("--exit", metavar="STATUS", help="A number, or `nonzero`."),
]


def run_options(command: F) -> F:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def given_options(options: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in options.items() if value not in (None, (), False)}


def add_run_case(
    exercise: str, given: dict[str, Any], name: str, why: str, from_reference: bool, visible: bool
) -> int:
    from grader.authoring.add_run import add_run, read_entry

    if "run" not in given:
        option = next(iter(given)).replace("_", "-")
        raise UsageError(f"--{option} needs --run. For a run with no input, give --run '{{}}'.")
    refuse_other_options(given, "--run")
    if from_reference == (len(given) > 1):
        raise UsageError("Give either --from-reference, or what to expect: --prints, --exit, ...")
    loaded = load_exercise(exercise)
    entry = read_entry(loaded, {"name": name.strip(), "why": why} | given)
    add = partial(add_run, loaded, entry, hidden=not visible, from_reference=from_reference)
    return add_and_tell(loaded, add, from_reference, "all of it")
