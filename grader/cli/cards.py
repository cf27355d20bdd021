import click

from grader.cli.common import console
from grader.course import course_root
from grader.errors import UsageError
from grader.student.cards import review_cards


@click.command()
@click.option(
    "--all", "include_waiting", is_flag=True, help="Include cards of exercises not yet started."
)
def command(include_waiting: bool) -> int:
    """Review the course's flashcards that are due."""
    root = course_root()
    if root is None:
        raise UsageError("There is no course here. Go to the folder that holds exercises/.")
    review_cards(root, console(), include_waiting)
    return 0
