import click

from grader.cli.common import console
from grader.course import this_course
from grader.student.cards import review_cards


@click.command()
@click.option(
    "--all", "include_waiting", is_flag=True, help="Include cards of exercises not yet started."
)
def command(include_waiting: bool) -> int:
    """Review the course's flashcards that are due."""
    root = this_course()
    review_cards(root, console(), include_waiting)
    return 0
