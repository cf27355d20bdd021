"""What several commands share."""

from typing import TYPE_CHECKING

import click

from grader.checks.model import RubricJudge
from grader.exercise import Exercise

if TYPE_CHECKING:
    from rich.console import Console

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")


def console() -> "Console":
    """Users' text stays text: nothing that is printed is read as markup."""
    from rich.console import Console

    return Console(markup=False, emoji=False, highlight=False)


def rubric_judge(exercise: Exercise) -> RubricJudge | None:
    """The model that may judge this exercise's written work, if one is set up."""
    return None
