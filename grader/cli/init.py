import os
import sys
from pathlib import Path

import click

from grader.cli.release import hand_over
from grader.course import course_root
from grader.distribution.delivery import check_target, refuse_another_course
from grader.distribution.release import bundled_copy
from grader.report.widgets import progress_bar
from grader.text import how_to_start, printable, shell_word


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def command(folder: Path) -> int:
    """Write your own copy of the bundled course. Your work is never overwritten."""
    check_target(folder)
    if _repeats_this_course(folder) and not _wants_another(folder):
        return 2
    with progress_bar("Preparing the course") as progress:
        files = bundled_copy(progress)
    refuse_another_course(files, folder)
    hand_over(files, folder)
    click.echo(how_to_start(folder))
    return 0


def _repeats_this_course(folder: Path) -> bool:
    """Return whether the folder is inside a course of the same name.

    That happens when `grade init course` is typed again from inside course/.
    """
    root, target = course_root(), folder.resolve()
    return root is not None and root in target.parents and target.name == root.name


def _wants_another(folder: Path) -> bool:
    """Warn of the second course, and ask whether to go on. With no terminal, go on."""
    root = shell_word(os.path.relpath(course_root() or "."))
    note = (
        f"Note: you are inside {folder.name} already, so this means a second course within it.\n"
        f"To update the one that you are in: grade init {root}"
    )
    click.echo(printable(note), err=True)
    if folder.exists() or not (sys.stdin.isatty() and sys.stderr.isatty()):
        return True
    return click.confirm("Make a second course?", err=True)
