import os
from pathlib import Path
from typing import Any

import click

from grader.cli.common import rubric_judge
from grader.course import this_course
from grader.text import printable

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.option("--roster", required=True, type=_FILE, help="The CSV file of the whole class.")
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="Where hand-ins, links and grades go. Keep it for the whole term.",
)
@click.option("--staff", type=_FILE, help="A CSV file of the markers, with a `name` column.")
@click.option("--port", type=click.IntRange(0, 65535), default=8080, show_default=True)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--url", help="Where students find the server, if that is behind a proxy.")
@click.option("--login-header", metavar="NAME", help="The proxy's header that says who is asking.")
@click.option("--jobs", type=click.IntRange(1), help="How many to grade at once [all cores].")
@click.option("--cluster", metavar="ADDRESS", help="Grade on this Dask scheduler's workers.")
@click.option("--revoke", metavar="WHO", multiple=True, help="Only give this person a new link.")
def command(cluster: str | None, revoke: tuple[str, ...], **given: Any) -> None:
    """Take and grade students' hand-ins, for the exercises in the course's serve.yaml."""
    from grader.classroom.serve import server
    from grader.classroom.serve.editions import WorkerOptions

    options = server.ServeOptions(
        root=this_course(),
        workers=WorkerOptions(cluster, rubric_judge),
        model_is_set=bool(os.environ.get("GRADE_MODEL")),
        **given,
    )

    def say(text: str) -> None:
        click.echo(printable(text))

    if revoke:
        server.revoke(options, revoke, say)
    else:
        server.serve(options, say)
