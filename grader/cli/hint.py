import click
from rich.text import Text

from grader.cli.common import console
from grader.student.hints import draw_hints, take_hint
from grader.student.progress import current_exercise
from grader.student.screen import print_plainly
from grader.text import printable


@click.command()
@click.argument("exercise", required=False)
def command(exercise: str | None) -> int:
    """Give the next hint, by default for the exercise that you are on."""
    current = current_exercise(exercise)
    title = Text(printable(current.title), "bold")
    hints = draw_hints(current, take_hint(current))
    print_plainly(console(), title, *hints)
    return 0
