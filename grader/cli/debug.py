from pathlib import Path

import click
from rich.text import Text

from grader.cli.common import console
from grader.errors import UsageError
from grader.exercise import Case
from grader.exercise.copies import is_self_study
from grader.student.debug import FailingCase, find_failure, open_debugger, refuse_unless_own_work
from grader.student.progress import current_exercise
from grader.student.screen import print_plainly
from grader.submission.reading import read_submission
from grader.text import printable
from grader.values.show import show


@click.command(context_settings={"allow_extra_args": True})
@click.argument("exercise", required=False)
@click.option("--only", metavar="TEXT", help="Choose among the cases whose name holds TEXT.")
@click.pass_context
def command(context: click.Context, exercise: str | None, only: str | None) -> int:
    """Step through your own code on a failing case, in pdb and outside the sandbox."""
    if context.args or (exercise and Path(exercise).is_file()):
        raise UsageError(
            "grade debug takes an exercise and no file. It runs code outside the sandbox, so it is "
            "only for your own file, in its place."
        )
    current = current_exercise(exercise)
    refuse_unless_own_work(current)
    submission = read_submission(current)
    failure = find_failure(current, submission, only)
    if failure is None:
        which = "case" if is_self_study(current.root) else "visible case"
        which += "" if only is None else " with that name"
        click.echo(printable(f"No {which} fails in {current.name}, so there is nothing to debug."))
        return 0
    print_plainly(console(), *_introduction(failure))
    return 2 if open_debugger(current, submission, failure.job) else 0


def _task(failure: FailingCase) -> str:
    """Return a sentence on what the failing case asks for."""
    case = failure.case
    if not isinstance(case, Case):
        return "Your program gets this case's arguments and input. What you type goes to pdb."
    entry = case.entry
    expected = f"raise {entry.raises}" if entry.raises else f"return {show(entry.expect, 400)}"
    return f"{case.function} should {expected}"


def _introduction(failure: FailingCase) -> list[Text]:
    case = failure.case
    entry = case.entry if isinstance(case, Case) else case
    return [
        Text(f"✗ {printable(entry.name)}", "bold red"),
        Text(printable(f"  {failure.outcome.message}")),
        Text(printable(f"  {_task(failure)}")),
        Text(),
        Text("Your code now runs unconfined: no sandbox, and no time or memory limit.", "yellow"),
        Text("n next line  s step in  p NAME print  a arguments  ll list  c continue  q quit"),
    ]
