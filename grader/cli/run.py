from importlib import import_module
from pathlib import Path
from threading import Thread

import click

from grader.cli.common import console, json_option, rubric_judge
from grader.course.loading import load_exercise
from grader.local import grade_file


@click.command()
@click.argument("exercise", default=".")
@click.argument("file", required=False)
@json_option
@click.option("--reveal", is_flag=True, help="Show the detail of hidden checks.")
def command(exercise: str, file: str | None, as_json: bool, reveal: bool) -> int:
    """Grade FILE, by default the exercise's own. The word `run` may be left out."""
    if file is None and exercise.endswith((".py", ".ipynb")):
        exercise, file = str(Path(exercise).parent), exercise
    loaded = load_exercise(exercise)
    if not as_json:  # Rich is imported while the grader waits for the sandbox
        Thread(target=import_module, args=["grader.report.terminal"]).start()
    report = grade_file(loaded, file, reveal, rubric_judge(loaded))
    if as_json:
        from grader.report.json import to_json

        click.echo(to_json(report))
    else:
        from grader.report.terminal import print_report

        print_report(report, console(), reveal)
    return 0 if report.passed else 1
