import click
from rich.text import Text

from grader.cli.common import console
from grader.student.hints import take_hint
from grader.student.progress import current_exercise, failing_now
from grader.student.screen import print_plainly
from grader.text import printable


@click.command()
@click.argument("exercise", required=False)
def command(exercise: str | None) -> int:
    """Give the next hint, by default for the exercise that you are on."""
    current = current_exercise(exercise)
    title = Text(printable(current.title), "bold")
    order_matters = any(hint.functions for hint in current.hints)
    hints = take_hint(current, failing_now(current) if order_matters else [])
    print_plainly(console(), title, *hints)
    return 0
