import shlex
from pathlib import Path

import click

from grader.cli.release import hand_over
from grader.distribution.delivery import check_target
from grader.distribution.release import bundled_copy
from grader.text import printable


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def command(folder: Path) -> int:
    """Write your own copy of the bundled course. Your work is never overwritten."""
    check_target(folder)
    hand_over(bundled_copy(), folder)
    click.echo(printable(f"Next: cd {shlex.quote(str(folder))} && grade watch"))
    return 0
