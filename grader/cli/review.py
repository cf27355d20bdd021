from pathlib import Path

import click

from grader.errors import UsageError


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
@click.option("--write", is_flag=True, help="Open no page. Apply marks.csv and late.yaml, and end.")
@click.option("--restore-marks", is_flag=True, help="Put back the marks that marks.csv has lost.")
@click.option("--accept-edits", is_flag=True, help="Go on without the marks that it has lost.")
@click.option("--confirm-marks", is_flag=True, help="Keep every mark that is to be confirmed.")
def command(
    folder: Path,
    no_browser: bool,
    write: bool,
    restore_marks: bool,
    accept_edits: bool,
    confirm_marks: bool,
) -> None:
    """Mark a graded class by hand, in the browser. DIR is the --out of `grade class`.

    The last three options open no page, as with --write.
    """
    import webbrowser

    from grader.classroom.review.app import serve
    from grader.classroom.review.publisher import Publisher
    from grader.classroom.storage.folder import open_class
    from grader.classroom.storage.served import ServedState
    from grader.classroom.terminal import waiting_lines
    from grader.report.widgets import progress_bar
    from grader.text import printable

    def announce(address: str) -> None:
        click.echo(f"Mark at {address}")
        click.echo("Each change is saved to marks.csv at once. Press Ctrl-C when you are done.")
        if not no_browser:
            webbrowser.open(address)

    if restore_marks and accept_edits:
        raise UsageError("Give --restore-marks or --accept-edits, and not both.")
    if restore_marks or accept_edits or confirm_marks:
        write = True
        restore = restore_marks if restore_marks or accept_edits else None
        with open_class(folder, restore) as graded, graded.editing_marks() as marks:
            if confirm_marks:
                marks.confirm_all()
    if write:
        with progress_bar("Writing the class's files"):
            ServedState(folder).wait_until_current()
            written = Publisher(folder).write_now()
    else:
        written = serve(folder, announce)
    with open_class(folder) as graded:
        lines = [*waiting_lines(graded.rows, folder), *written.notes]
    for line in (*lines, f"Up to date in {folder}: {', '.join(written.files)}"):
        click.echo(printable(line.replace("\n", " ")))
