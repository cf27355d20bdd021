import click

from grader.cli.common import console, json_option
from grader.report import FORMAT
from grader.report.json import to_json
from grader.report.widgets import progress_bar
from grader.student.progress import standings
from grader.student.screen import draw_course, print_plainly


@click.command()
@json_option
def command(as_json: bool) -> int:
    """Show the course in order, with your progress."""
    with progress_bar("Grading your work"):
        course = standings()
    if as_json:
        click.echo(to_json({"format": FORMAT, "exercises": course}))
    else:
        print_plainly(console(), *draw_course(course))
    return 0
