import click

from grader.cli.common import console, json_option, model_options
from grader.course import load_exercise
from grader.report import FORMAT


@click.command()
@click.argument("exercise", default=".")
@model_options
@json_option
def command(
    exercise: str, model: str, base_url: str | None, max_calls: int, max_tokens: int, as_json: bool
) -> int:
    """Test whether a model may mark written work, on answers that you labelled."""
    from grader.live.cached_model import CachedModel
    from grader.live.calibration import calibrate
    from grader.live.providers import choose_model
    from grader.live.terminal import draw_calibration, print_parts
    from grader.report.json import to_json
    from grader.report.widgets import progress_bar

    cached_model = CachedModel(choose_model(model, base_url), max_tokens, max_calls)
    loaded = load_exercise(exercise)
    with progress_bar("Answers") as progress:
        results = calibrate(loaded, cached_model, progress)
    if as_json:
        click.echo(to_json({"format": FORMAT, "exercise": loaded.name, "items": results}))
    else:
        parts = [part for result in results for part in draw_calibration(result)]
        print_parts(console(), parts)
    return 0 if all(result.trusted for result in results) else 1
