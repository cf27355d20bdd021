"""The ways in which one run can differ from another."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from grader.checks import Check
from grader.checks.outcome import Outcome
from grader.exercise import Limits


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    checks: Sequence[Check] | None = None  # by default, all of them
    until_failure: bool = False
    # Told of each check as it ends. The rules across checks may still change its verdict.
    on_result: Callable[[Check, Outcome], None] | None = None
    limits: Limits | None = None  # in place of the exercise's own
    shrink: bool = True  # run the first failures again: for smaller examples, and for clues
    shrink_hidden: bool = False
    trace: bool = False  # keep the first failure's call, line by line
    diagnose: bool = True  # name the known mistake that fails alike
    remember: bool = False  # reuse outcomes from the cache, and keep the new ones there
    blame_exercise: bool = True  # a check that a right answer fails too is an ExerciseError
    rehearsal: bool = False  # no student is involved, so a checker may use any file
