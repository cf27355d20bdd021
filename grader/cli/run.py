from importlib import import_module
from threading import Thread

import click

from grader.cli.common import console, exercise_and_file, json_option, rubric_judge
from grader.course import load_exercise
from grader.exercise import Exercise
from grader.local import grade_file, grader_for_file, in_a_hurry
from grader.submission.reading import read_submission


@click.command()
@click.argument("exercise", default=".")
@click.argument("file", required=False)
@click.option("--only", metavar="TEXT", help="Only the checks whose name holds TEXT; no score.")
@click.option("--trace", is_flag=True, help="Show the first failing call line by line.")
@json_option
@click.option("--reveal", is_flag=True, help="Show the detail of hidden checks.")
def command(
    exercise: str, file: str | None, only: str | None, trace: bool, as_json: bool, reveal: bool
) -> int:
    """Grade FILE, by default the exercise's own. The word `run` may be left out."""
    exercise, file = exercise_and_file(exercise, file)
    loaded = load_exercise(exercise)
    if only is not None:
        return _run_only(loaded, file, only, as_json, reveal, trace)
    if not as_json:  # Rich is imported while the grader waits for the sandbox
        Thread(target=import_module, args=["grader.report.terminal"]).start()
    report = grade_file(loaded, file, reveal, rubric_judge(loaded), trace, in_a_hurry())
    if as_json:
        from grader.report.json import to_json

        click.echo(to_json(report))
    else:
        from grader.report.failures import traced_failures
        from grader.report.terminal import print_report, solution_offer

        print_report(report, console(), reveal)
        if trace and not traced_failures(report.checks):
            console().print("No trace: that needs a visible call that also fails by itself.")
        if file is None and (offer := solution_offer(loaded, report)):
            console().print(offer)
    return 0 if report.passed else 1


def _run_only(
    exercise: Exercise, file: str | None, text: str, as_json: bool, reveal: bool, trace: bool
) -> int:
    """Run and print the checks whose name holds `text`, and return the exit code."""
    from grader.report.json import to_json
    from grader.report.widgets import WIDTH
    from grader.student.only import grade_only
    from grader.student.screen import draw_partial, print_plainly

    submission = read_submission(exercise, file)
    with grader_for_file(exercise, file, rubric_judge(exercise)) as grader:
        partial = grade_only(grader, submission, text, reveal, trace)
    if as_json:
        click.echo(to_json(partial))
    else:
        out = console()
        out.width = min(out.width, WIDTH)
        print_plainly(out, *draw_partial(partial, reveal))
    return 1 if any(check.failed for check in partial.checks) else 0
