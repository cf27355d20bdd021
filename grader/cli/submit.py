from pathlib import Path

import click

from grader.cli.common import console, json_option
from grader.course import course_root, find_exercise, load_exercise
from grader.errors import GraderError, UsageError
from grader.exercise import Exercise
from grader.text import printable


@click.command()
@click.argument("exercise")
@click.argument("file", required=False, type=click.Path(exists=True, path_type=Path))
@click.option("--to", metavar="LINK", help="Your personal link. It is remembered.")
@json_option
def command(exercise: str, file: Path | None, to: str | None, as_json: bool) -> int:
    """Hand in FILE, by default the exercise's own, and print the report.

    FILE may be a notebook, a folder or a zip. With it, you need no copy of the course.
    """
    from grader.report.json import to_json
    from grader.student.submit.client import ServerClient, received
    from grader.student.submit.links import parse_link, remember_link, remembered_link
    from grader.student.submit.upload import upload_of

    def say(text: str) -> None:
        click.echo(printable(text), err=as_json)

    if file is None and Path(exercise).suffix in (".py", ".ipynb"):
        exercise, file = str(Path(exercise).parent), Path(exercise)
    copy = _copy_of(exercise, is_needed=file is None)
    name, course = (copy.name, copy.root) if copy else (Path(exercise).name, course_root())
    if (link := parse_link(to) if to else remembered_link(course)) is None:
        raise UsageError('Give the personal link that your instructor sent you: --to "LINK"')
    client = ServerClient(link, name)
    invitation = client.invitation()
    if to:
        remember_link(course, link)
    say(f"Handing in to {invitation.course} as {invitation.student}.")
    upload = upload_of(name, copy, file, invitation.files)
    receipt, is_new = client.hand_in(upload)
    say(received(receipt, upload, is_new))
    receipt = client.wait_for(receipt, say)
    if receipt.report is None:
        raise GraderError(" ".join(receipt.remarks))
    if as_json:
        click.echo(to_json(receipt.report))
    else:
        from grader.report.terminal import print_report

        print_report(receipt.report, console())
    if receipt.remarks:
        say(" ".join(receipt.remarks))
    return 0 if receipt.report.passed else 1


def _copy_of(exercise: str, is_needed: bool) -> Exercise | None:
    """Return the exercise as this machine has it. A bare name is enough for the server."""
    try:
        find_exercise(exercise)
    except UsageError as error:
        if is_needed or not Path(exercise).name:
            raise UsageError(f"{error} Without one, run: grade submit EXERCISE FILE") from error
        return None
    return load_exercise(exercise)
