import sys

import click

from grader.cli.common import console
from grader.errors import UsageError
from grader.student.progress import current_exercise
from grader.student.watch import watch


@click.command()
@click.argument("exercise", required=False)
def command(exercise: str | None) -> int:
    """Show the task, and grade your work each time you save it."""
    out = console()
    has_terminal = sys.stdin.isatty() and sys.stdout.isatty() and not out.is_dumb_terminal
    if has_terminal:
        out.print("Checking your work so far...")
    first = current_exercise(exercise)
    if not has_terminal:
        raise UsageError(f"grade watch needs a terminal. To grade once: grade {first.name}")
    watch(first, out)
    return 0
