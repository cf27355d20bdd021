"""Noticing early that a submission will take long, so that it can wait for a quieter moment."""

from dataclasses import replace as with_fields

from msgspec.structs import replace

from grader.checks import Check
from grader.checks.outcome import Outcome
from grader.engine.grader import Grader
from grader.engine.scoring import ScoreOptions
from grader.errors import GradeError
from grader.submission import Submission

_SHARE = 1 / 10  # of the exercise's time limit, for the first look


class TakesLong(Exception):
    """The grading was given up. That says nothing of the score."""


def hurried(grader: Grader, submission: Submission) -> ScoreOptions:
    """Raise TakesLong if a plain case is slow, or else return options that do so at a timeout."""
    options = ScoreOptions(on_result=_stop_at_timeout)
    cases = [check for check in grader.code_checks if not check.runs_authors_code]
    if cases and not grader.exercise.shares_process:  # where loading is what takes the time
        limits = grader.exercise.settings.limits
        short = replace(limits, seconds=limits.seconds * _SHARE)
        first_look = with_fields(options, checks=cases, limits=short, blame_exercise=False)
        try:
            inspection = grader.score(submission, first_look).inspection
        except GradeError as error:  # the short limit may be why
            raise TakesLong from error
        if inspection.skipped_statements:
            raise TakesLong
    return options


def _stop_at_timeout(check: Check, outcome: Outcome) -> None:
    if outcome.verdict == "timeout":
        raise TakesLong
