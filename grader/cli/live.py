from pathlib import Path

import click

from grader.cli.common import console, json_option, model_options
from grader.course import load_exercise
from grader.local import open_grader, policy_for
from grader.submission.reading import read_submission


@click.command()
@click.argument("exercise")
@click.argument("file", required=False)
@model_options
@click.option(
    "--data",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Your own rows, as CSV or JSONL, in place of the exercise's sample.",
)
@click.option("--function", metavar="NAME", help="Which to run, where the exercise offers several.")
@click.option(
    "--set", "texts", multiple=True, metavar="NAME=TEXT", help="Change another of the arguments."
)
@json_option
def command(
    exercise: str,
    file: str | None,
    model: str,
    base_url: str | None,
    max_calls: int,
    max_tokens: int,
    data: Path | None,
    function: str | None,
    texts: tuple[str, ...],
    as_json: bool,
) -> int:
    """Run your code with a real model as the judge. Nothing is graded."""
    from grader.live.cached_model import CachedModel
    from grader.live.experiment import run_experiment
    from grader.live.plan import read_plan
    from grader.live.providers import choose_model
    from grader.live.rows import read_rows
    from grader.live.terminal import draw_experiment, print_parts
    from grader.report.json import to_json
    from grader.report.widgets import progress_bar

    cached_model = CachedModel(choose_model(model, base_url), max_tokens, max_calls)
    loaded = load_exercise(exercise)
    submission = read_submission(loaded, file)
    policy = policy_for(loaded, nearby=[Path(file).parent] if file else [])
    with open_grader(loaded, policy) as grader:
        plan = read_plan(grader, function)
        for text in texts:
            plan = plan.with_text(text)
        if data:
            plan = plan.with_rows(read_rows(data, plan.rows[0], plan.settings.labels))
        with progress_bar("Rows") as progress:
            result = run_experiment(grader, submission, plan, cached_model, progress)
    if as_json:
        click.echo(to_json(result))
    else:
        print_parts(console(), draw_experiment(result))
    if result.scripted.failure or (result.live and result.live.failure):
        return 1
    return 0 if result.live else 3
