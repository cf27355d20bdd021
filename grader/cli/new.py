import os
from pathlib import Path

import click

from grader.authoring.new import TEMPLATE_KINDS, new_exercise
from grader.course import course_root
from grader.text import printable


@click.command()
@click.argument("name")
@click.option("--kind", type=click.Choice(TEMPLATE_KINDS), default="function", show_default=True)
def command(name: str, kind: str) -> int:
    """Write a small working exercise, to be edited into your own."""
    name = name.rstrip("/").removeprefix("exercises/")
    written = new_exercise(course_root() or Path.cwd(), name, kind)
    listing = "".join(f"  {os.path.relpath(path)}\n" for path in written)
    click.echo(printable(f"Wrote:\n{listing}\nNext: edit them, then run `grade verify {name}`."))
    return 0
