import sys
from pathlib import Path

import click

from grader.cli.common import console, exercise_and_file, json_option
from grader.course import course_root, find_exercise, load_exercise
from grader.errors import GraderError, UsageError
from grader.exercise import Exercise
from grader.report import Report
from grader.text import printable


@click.command()
@click.argument("exercise", required=False)
@click.argument("file", required=False)
@click.option("--to", metavar="LINK", help="Your personal link. It is remembered.")
@json_option
def command(exercise: str | None, file: str | None, to: str | None, as_json: bool) -> int:
    """Hand in FILE, by default the exercise's own, and print the report.

    FILE may be a notebook, a folder or a zip. With it, you need no copy of the course.
    With only --to, nothing is handed in.
    """
    from grader.student.submit.client import ServerClient, received
    from grader.student.submit.links import parse_link, remember_link, remembered_link
    from grader.student.submit.upload import upload_of

    def say(text: str) -> None:
        click.echo(printable(text), err=as_json)

    if any("://" in word for word in (exercise or "", file or "")):
        raise UsageError("Put --to before the link.")
    if to and not exercise:
        remember_link(course_root(), parse_link(to))
        say("The link is remembered. To hand in, run: grade submit EXERCISE")
        return 0
    name, copy, path = _work_meant(exercise or ".", file)
    course = copy.root if copy else course_root()
    if (link := parse_link(to) if to else remembered_link(course)) is None:
        raise UsageError('Give the personal link that your instructor sent you: --to "LINK"')
    client = ServerClient(link, name)
    invitation = client.invitation()
    if to:
        remember_link(course, link)
    say(f"Handing in to {invitation.course} as {invitation.student}.")
    if copy and not path:
        _confirm_if_unstarted(copy)
    upload = upload_of(name, copy, path, invitation.files)
    receipt, is_new = client.hand_in(upload)
    say(received(receipt, upload, is_new))
    receipt = client.wait_for(receipt, say)
    if receipt.report is None:
        raise GraderError(" ".join(receipt.remarks))
    _print(receipt.report, as_json)
    if receipt.remarks:
        say(" ".join(receipt.remarks))
    return 0 if receipt.report.passed else 1


def _work_meant(exercise: str, file: str | None) -> tuple[str, Exercise | None, Path | None]:
    """Return the exercise's name, this machine's copy of it if there is one, and the file."""
    exercise, file = exercise_and_file(exercise, file)
    path = Path(file) if file else None
    try:
        find_exercise(exercise)
    except UsageError as error:
        if path and Path(exercise).name:
            return Path(exercise).name, None, path
        advice = "With no copy of the course, run: grade submit EXERCISE FILE"
        raise UsageError(f"{error} {advice}") from error
    copy = load_exercise(exercise)
    return copy.name, copy, path


def _confirm_if_unstarted(copy: Exercise) -> None:
    from grader.student.progress import is_started

    if sys.stdin.isatty() and sys.stdout.isatty() and not is_started(copy):
        question = f"You have not changed {copy.name} yet. Hand it in all the same?"
        if not click.confirm(question):
            raise UsageError("Nothing was handed in.")


def _print(report: Report, as_json: bool) -> None:
    if as_json:
        from grader.report.json import to_json

        click.echo(to_json(report))
    else:
        from grader.report.terminal import print_report

        print_report(report, console())
