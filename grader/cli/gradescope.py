from pathlib import Path
from typing import get_args

import click

from grader.course import load_exercise
from grader.distribution.gradescope.archive import build_zip
from grader.distribution.gradescope.options import Options
from grader.engine.reporting import maximum_of
from grader.errors import UsageError
from grader.local import open_grader
from grader.report.gradescope import ShowHidden
from grader.storage import write_whole
from grader.text import printable

# What student code may use of Gradescope's default 768 MB. The rest is for grade and the harness.
_SPARE_MB = 512


@click.command()
@click.argument("exercise", default=".")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="By default NAME-autograder.zip, beside exercises/.",
)
@click.option(
    "--requirements",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A pip requirements file of further packages.",
)
@click.option(
    "--minutes",
    type=click.IntRange(1, 40),
    default=10,
    show_default=True,
    help="The timeout that the assignment has on Gradescope.",
)
@click.option(
    "--show-hidden",
    type=click.Choice(get_args(ShowHidden)),
    default="after-published",
    show_default=True,
    help="When students see how they did on hidden checks.",
)
@click.option(
    "--tries",
    type=click.IntRange(min=1),
    metavar="N",
    help="How many uploads of each student are graded. By default, all.",
)
def command(
    exercise: str,
    out: Path | None,
    requirements: Path | None,
    minutes: int,
    show_hidden: ShowHidden,
    tries: int | None,
) -> int:
    """Build an autograder zip for Gradescope."""
    loaded = load_exercise(exercise)
    out = out or loaded.root / f"{loaded.name}-autograder.zip"
    if out.resolve().is_relative_to(loaded.folder.parent):
        raise UsageError("The zip holds the hidden tests, so it can't go inside exercises/.")
    with open_grader(loaded) as grader:
        points = maximum_of(check for check in grader.checks if not check.options.criterion)
    more = requirements.read_bytes() if requirements else b""
    content = build_zip(loaded, minutes, Options(show_hidden=show_hidden, tries=tries), more)
    out.parent.mkdir(parents=True, exist_ok=True)
    write_whole(out, content)
    click.echo(printable(f"Wrote {out}. It holds the hidden tests: keep it from students."))
    click.echo(f"Upload it to a programming assignment, and set Autograder Points to {points:g}.")
    if (memory := loaded.settings.limits.memory_mb) > _SPARE_MB:
        click.echo(f"Give its container at least {memory + 768 - _SPARE_MB} MB of memory.")
    return 0
