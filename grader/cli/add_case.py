from collections.abc import Collection
from typing import Any

import click
from click.core import ParameterSource

from grader.course import load_exercise
from grader.errors import UsageError
from grader.text import printable

_SHARED_OPTIONS = "exercise", "name", "why", "from_reference", "visible"
_RUN_OPTIONS = "run", "prints", "prints_in_order", "prints_match", "writes", "waits", "exit"
_MANNER_OPTIONS = "ignore", "prompts"  # of a run, which may also have a tolerance


@click.command()
@click.argument("exercise")
@click.option("--input", default="{}", metavar="YAML", help="Such as '{xs: [1, 2]}'.")
@click.option("--expect", metavar="YAML", help="The value, worked out from the task.")
@click.option("--raises", metavar="NAME", help="The exception, in place of a value.")
@click.option("--doctest", metavar="TEXT", help="`>>> ` examples, in place of a call.")
@click.option("--run", metavar="YAML", help="Such as '{args: [50], stdin: [25, 10]}'.")
@click.option("--prints", metavar="TEXT", help="The whole output of a --run.")
@click.option("--prints-in-order", metavar="TEXT", multiple=True, help="A part of it. Repeat.")
@click.option("--prints-match", metavar="REGEX", help="What can be found in it.")
@click.option("--writes", metavar="YAML", help="Such as '{receipt.txt: paid 60}'.")
@click.option("--waits", is_flag=True, help="It must ask for more input.")
@click.option("--exit", metavar="STATUS", help="A number, or `nonzero`.")
@click.option("--ignore", metavar="case|spacing", multiple=True, help="In a --run. Repeat.")
@click.option("--prompts", is_flag=True, help="Count what `input` prints as output.")
@click.option("--from-reference", is_flag=True, help="Expect whatever the reference returns.")
@click.option("--name", default="", help="Students see it, even for a hidden case.")
@click.option("--why", default="", help="How the value follows from the task.")
@click.option("--function", help="Needed where the exercise has several.")
@click.option("--tolerance", type=click.FloatRange(0, 1e9), help="Absolute, for numbers.")
@click.option("--any-order", is_flag=True, help="Accept the result's items in any order.")
@click.option("--visible", is_flag=True, help="Show the case to students.")
def command(
    exercise: str, name: str, why: str, from_reference: bool, visible: bool, **options: Any
) -> int:
    """Append a hidden case, if the reference agrees with it."""
    from grader.authoring.add_case import add_case
    from grader.checks.adding import CaseRequest, Disagreement

    kind, own = _kind_and_its_options(options, from_reference)
    request = CaseRequest(
        options=own, name=name.strip(), why=why, hidden=not visible, from_reference=from_reference
    )
    try:
        click.echo(printable(add_case(load_exercise(exercise), kind, request)))
    except Disagreement as error:
        click.echo(printable(f"Nothing was added. {error}"), err=True)
        return 1
    return 0


def _kind_and_its_options(
    options: dict[str, Any], from_reference: bool
) -> tuple[str, dict[str, Any]]:
    """Tell which kind of case the options ask for, and refuse those that don't go together."""
    if options["doctest"] is not None:
        _refuse_other_options(["doctest"], "--doctest")
        return "doctest", {"doctest": options["doctest"]}
    given = {key: value for key, value in options.items() if value not in (None, (), False)}
    if run := {key: given[key] for key in (*_RUN_OPTIONS, *_MANNER_OPTIONS) if key in given}:
        run |= {} if options["tolerance"] is None else {"tolerance": options["tolerance"]}
        _check_run_options(run, from_reference)
        return "program", run
    if (options["expect"] is not None) + bool(options["raises"]) + from_reference != 1:
        raise UsageError("Give exactly one of --expect, --raises and --from-reference.")
    return "case", options


def _check_run_options(given: Collection[str], from_reference: bool) -> None:
    if "run" not in given:
        option = next(iter(given)).replace("_", "-")
        raise UsageError(f"--{option} needs --run. For a run with no input, give --run '{{}}'.")
    _refuse_other_options(given, "--run")
    if from_reference == (sum(key in _RUN_OPTIONS for key in given) > 1):
        raise UsageError("Give either --from-reference, or what to expect: --prints, --exit, ...")


def _refuse_other_options(own: Collection[str], subject: str) -> None:
    context = click.get_current_context()
    for option in context.command.params:
        is_given = context.get_parameter_source(str(option.name)) is ParameterSource.COMMANDLINE
        if is_given and option.name not in (*_SHARED_OPTIONS, *own):
            raise UsageError(f"{option.opts[0]} doesn't go with {subject}. Leave one of them out.")
