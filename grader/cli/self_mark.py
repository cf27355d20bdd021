import click

from grader.checks.self_marks import record_marks
from grader.cli.common import console, rubric_judge
from grader.course import load_exercise
from grader.engine.explain import VERDICTS_ONLY
from grader.engine.explain.self_marking import items_to_mark
from grader.engine.scoring import ScoreOptions
from grader.errors import UsageError
from grader.exercise.copies import is_self_study
from grader.local import open_grader
from grader.report.terminal import next_step, score_label
from grader.student.screen import print_plainly
from grader.student.self_marking import draw_item, why_not_yet
from grader.submission.reading import read_submission

_REMEMBERED = ScoreOptions(remember=True)


@click.command()
@click.argument("exercise", default=".")
def command(exercise: str) -> int:
    """Mark your own written work against the model answer. For self-study."""
    loaded = load_exercise(exercise)
    if not is_self_study(loaded.root):
        raise UsageError("This is not a self-study copy. In a class, your instructor marks you.")
    own, out = read_submission(loaded), console()
    with open_grader(loaded, judge=rubric_judge(loaded)) as grader:
        report = grader.grade(own, _REMEMBERED, VERDICTS_ONLY).report
        if not any(check.self_marked for check in report.checks):
            raise UsageError(f"{loaded.name} has nothing that you mark yourself.")
        if not (items := items_to_mark(grader, report)):
            print_plainly(out, why_not_yet(report))
            return 1
        for item in items:
            print_plainly(out, *draw_item(item))
            meets = click.confirm("Does your answer meet the criterion?", default=item.meets)
            record_marks(loaded, {item.key: meets})
        report = grader.grade(own, _REMEMBERED, VERDICTS_ONLY).report
    print_plainly(out, score_label(report).append(next_step(report), "not bold default"))
    return 0 if report.passed else 1
