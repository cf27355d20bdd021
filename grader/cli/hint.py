import click
from rich.segment import Segments
from rich.text import Text

from grader.cli.common import console
from grader.student.hints import draw_hints, take_hint
from grader.student.progress import current_exercise
from grader.student.screen import render, segments
from grader.text import printable


@click.command()
@click.argument("exercise", required=False)
def command(exercise: str | None) -> int:
    """Give the next hint, by default for the exercise that you are on."""
    current, out = current_exercise(exercise), console()
    title = Text(printable(current.title), "bold")
    out.print(Segments(segments(out, render(out, title, *draw_hints(current, take_hint(current))))))
    return 0
