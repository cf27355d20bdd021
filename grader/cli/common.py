"""The options and helpers that several commands share."""

import io
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.checks.context import RubricJudge
from grader.exercise import Exercise

if TYPE_CHECKING:
    from rich.console import Console

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")


def console() -> "Console":
    """Return a Rich console that reads nothing as markup, so that users' text stays text."""
    from rich.console import Console

    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack some of their characters
        sys.stdout.reconfigure(errors="backslashreplace")
    return Console(markup=False, emoji=False, highlight=False)


def exercise_and_file(exercise: str, file: str | None) -> tuple[str, str | None]:
    """Return what a command's two words mean. A file alone stands for its exercise too."""
    if file is None and exercise.endswith((".py", ".ipynb")):
        return str(Path(exercise).parent), exercise
    return exercise, file


def model_options(command: Callable[..., int]) -> Callable[..., int]:
    """Give a command the options that choose a model and limit its use."""
    options = [
        click.option(
            "--model",
            required=True,
            envvar="GRADE_MODEL",
            metavar="PROVIDER:NAME",
            help="anthropic:NAME, or openai:NAME for any compatible server.",
        ),
        click.option(
            "--base-url", envvar="GRADE_BASE_URL", metavar="URL", help="The server to ask."
        ),
        click.option(
            "--max-calls",
            type=click.IntRange(0),
            default=200,
            show_default=True,
            help="Stop after this many calls. Cached replies are free.",
        ),
        click.option(
            "--max-tokens",
            type=click.IntRange(1),
            default=1024,
            show_default=True,
            help="The longest reply, thinking included.",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def rubric_judge(exercise: Exercise) -> RubricJudge | None:
    """Return the model that may judge the exercise's written work, if one is set up.

    A model that has no passing calibration is not used, and a note says so.
    """
    if not (given := os.environ.get("GRADE_MODEL")):
        return None
    from grader.live.providers import choose_model
    from grader.live.rubric import LABELS_FILE, calibrated_judge

    if not (exercise.hidden_folder / LABELS_FILE).is_file():
        return None
    judge = calibrated_judge(exercise, choose_model(given, os.environ.get("GRADE_BASE_URL")))
    if judge is None:
        click.echo(
            f"Note: {given} has no passing calibration for this server, rubric and labels, so "
            f"written work is left to a person. Run `grade calibrate {exercise.name}`.",
            err=True,
        )
    return judge
