import click

from grader.cli.common import console, json_option
from grader.course import find_exercise, list_exercises
from grader.errors import UsageError


@click.command()
@click.argument("exercises", nargs=-1)
@json_option
@click.option("--jobs", type=click.IntRange(1), help="Processes. Default: one for each core.")
def command(exercises: tuple[str, ...], as_json: bool, jobs: int | None) -> int:
    """Grade the tests of EXERCISES, by default the whole course."""
    from grader.authoring.verify.findings import EXIT_CODES
    from grader.authoring.verify.verifying import verify
    from grader.report.widgets import progress_bar

    folders = list(dict.fromkeys(map(find_exercise, exercises))) or list_exercises()
    if not folders:
        raise UsageError("This course has no exercises. Start one with `grade new NAME`.")
    with progress_bar("Verifying") as progress:
        verification = verify(folders, jobs, progress)
    if as_json:
        from grader.report.json import to_json

        click.echo(to_json(verification))
    else:
        from grader.authoring.verify.terminal import print_verification

        print_verification(verification, console())
    return EXIT_CODES[verification.status]
