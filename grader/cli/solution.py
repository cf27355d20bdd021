import click

from grader.cli.common import console, rubric_judge
from grader.course import load_exercise
from grader.engine.explain import VERDICTS_ONLY
from grader.engine.scoring import ScoreOptions
from grader.local import open_grader
from grader.report.terminal import solution_offer
from grader.student.screen import print_plainly
from grader.student.solution import draw_solution, refuse_without_solution
from grader.submission.reading import read_submission
from grader.text import printable


@click.command()
@click.argument("exercise", default=".")
def command(exercise: str) -> int:
    """Show the reference beside your own work, once you pass. For self-study."""
    loaded = load_exercise(exercise)
    refuse_without_solution(loaded)
    own = read_submission(loaded)
    with open_grader(loaded, judge=rubric_judge(loaded)) as grader:
        report = grader.grade(own, ScoreOptions(remember=True), VERDICTS_ONLY).report
    if not report.passed:
        needed = "every check" if report.pass_mark is None else f"{report.pass_mark:g}"
        score = report.shown_score
        message = (
            "The solution is shown once you pass.\n"
            f"Your {report.file} scores {score}, and needs {needed}.\n"
            f"To see what fails: grade {loaded.name}\n"
            f"If you are stuck:  grade hint {loaded.name}"
        )
        click.echo(printable(message))
        return 1
    out = console()
    print_plainly(out, *draw_solution(loaded, own, out.width))
    if any(check.verdict == "pending" for check in report.ready_to_self_mark):
        click.echo(printable(f"\n{solution_offer(loaded, report)}"))
    return 0
