import os
from pathlib import Path

import click

from grader.authoring.new import new_exercise
from grader.course.loading import course_root
from grader.text import printable


@click.command()
@click.argument("name")
def command(name: str) -> int:
    """Write a small working exercise, to be edited into your own."""
    name = name.rstrip("/").removeprefix("exercises/")
    written = new_exercise(course_root() or Path.cwd(), name)
    listing = "".join(f"  {os.path.relpath(path)}\n" for path in written)
    click.echo(printable(f"Wrote:\n{listing}\nNext: edit them, then run `grade verify {name}`."))
    return 0
