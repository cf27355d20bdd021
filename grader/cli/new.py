import os
from pathlib import Path

import click

from grader.authoring.new import TEMPLATE_KINDS, new_exercise
from grader.course import course_root
from grader.errors import UsageError
from grader.text import printable


@click.command()
@click.argument("name")
@click.option(
    "--from",
    "solution",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A working solution, from which the whole exercise is written.",
)
@click.option(
    "--example",
    "examples",
    multiple=True,
    metavar="CALL",
    help="A call such as 'total([1, 2])', or a program's input. Give about three.",
)
@click.option("--kind", type=click.Choice(TEMPLATE_KINDS), help="Of a sample [default: function].")
def command(name: str, solution: Path | None, examples: tuple[str, ...], kind: str | None) -> int:
    """Write an exercise from your solution, or a small sample to be edited into your own."""
    name, root = name.rstrip("/").removeprefix("exercises/"), course_root() or Path.cwd()
    if solution and kind:
        raise UsageError("--kind chooses a sample. Leave it out: --from finds the kind by itself.")
    if solution:
        from grader.authoring.from_solution.writing import exercise_from
        from grader.report.widgets import progress_bar

        with progress_bar("Writing checks") as progress:
            written, report = exercise_from(root, name, solution, examples, progress)
        click.echo("\n".join(report))
        advice = "finish README.md, and check what was assumed. Then run"
    elif examples:
        raise UsageError("--example needs --from, with your solution's file.")
    else:
        written, advice = new_exercise(root, name, kind or "function"), "edit them, then run"
    listing = "".join(f"  {os.path.relpath(path)}\n" for path in written)
    click.echo(printable(f"Wrote:\n{listing}\nNext: {advice} `grade verify {name}`."))
    return 0
