"""Scoring: all that decides a grade. Students, the reference and known mistakes all come here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile

from grader.checks import Check
from grader.checks.outcome import Lack, Outcome
from grader.checks.registry import kind_named
from grader.engine.cache import Inspection
from grader.engine.fingerprint import FileUse
from grader.engine.loaded import LoadedExercise
from grader.engine.open_submission import OpenSubmission
from grader.engine.rules import (
    Results,
    TimeoutRule,
    skip_checks_of_stubs,
    skip_incomplete_questions,
    skip_vacuous_checks,
)
from grader.exercise import Limits
from grader.submission import Submission


@dataclass(frozen=True, kw_only=True)
class ScoreOptions:
    """The ways in which one scoring can differ from another."""

    checks: Sequence[Check] | None = None  # by default, all of them
    until_failure: bool = False
    # Told of each check as it ends. The rules across checks may still change its verdict.
    on_result: Callable[[Check, Outcome], None] | None = None
    limits: Limits | None = None  # in place of the exercise's own
    remember: bool = False  # reuse outcomes from the cache, and keep the new ones there
    on_two_cores: bool = False  # for one file, which somebody is waiting for
    blame_exercise: bool = True  # off for an author's own files, which are judged as they are


@dataclass(frozen=True, kw_only=True)
class Scores:
    """What came of running the checks on one submission."""

    inspection: Inspection
    results: Results  # each check with its final outcome
    before_rules: Results  # the same, before one check's outcome could cancel another's
    uses: set[FileUse]  # the files that the outcomes depend on
    checks_run: int  # the others were reused or skipped
    missing_features: list[str]  # what the code asked of the launcher in vain
    most_cpu_seconds: float = 0  # that one child took. Only `score_alone` can tell

    @property
    def parses(self) -> bool:
        """Return whether Python can read the work.

        It can't if the main file has a syntax error, or if another has and no visible check passes.
        """
        if self.inspection.outcome.signature == "syntax":
            return False
        visible = [outcome.verdict for check, outcome in self.results if not check.hidden]
        return self.inspection.all_parse or "passed" in visible or not visible

    @property
    def lacks(self) -> list[Lack]:
        """Return the libraries and files that the code asked for in vain, if it failed a check."""
        failed = [outcome for _, outcome in self.before_rules if outcome.failed]
        outcomes = [self.inspection.outcome, *failed] if failed else []
        return list(dict.fromkeys(lack for outcome in outcomes for lack in outcome.lacks))


def score(opened: OpenSubmission, checks: Sequence[Check], options: ScoreOptions) -> Scores:
    """Find the outcome of each check in turn, and then apply the rules across checks."""
    wanted = {check.id for check in checks}
    needed = opened.processes.checks_needed_for(checks)
    if not needed or any(kind_named(check.kind).judges_code for check in needed):
        opened.inspect()
    timeouts = TimeoutRule(partial(_finishes_later, opened))
    outcomes: Results = []
    for place, check in enumerate(needed):
        if options.on_two_cores and (place == 0 or check.hidden != needed[place - 1].hidden):
            opened.run_ahead([*takewhile(partial(_is_as_hidden, check), needed[place:])])
        outcome = timeouts.apply(check, opened.outcome_of(check, timeouts.abandoned))
        if check.id not in wanted:
            continue
        outcomes.append((check, outcome))
        if options.on_result:
            options.on_result(check, outcome)
        if options.until_failure and outcome.failed:
            break
    is_late = opened.inspection.skipped_statements or "timeout" in {o.verdict for _, o in outcomes}
    if options.blame_exercise and is_late and any(outcome.failed for _, outcome in outcomes):
        from grader.engine.retiming import allow_for_webassembly

        outcomes = allow_for_webassembly(opened, outcomes)
    return Scores(
        inspection=opened.inspection,
        results=skip_incomplete_questions(skip_checks_of_stubs(skip_vacuous_checks(outcomes))),
        before_rules=outcomes,
        uses=opened.uses,
        checks_run=opened.checks_run,
        missing_features=opened.missing_features(),
    )


def _is_as_hidden(check: Check, other: Check) -> bool:
    return check.hidden == other.hidden


def _finishes_later(opened: OpenSubmission, function: str, after: Check) -> bool:
    from grader.engine.retiming import finishes_later

    return finishes_later(opened, function, after)


def score_alone(
    loaded: LoadedExercise, submission: Submission, checks: Sequence[Check], options: ScoreOptions
) -> Scores:
    """Open a submission, score it and close it, where there is nothing to explain."""
    with OpenSubmission(loaded, submission, options.limits, options.remember) as opened:
        scores = score(opened, checks, options)
    return replace(scores, most_cpu_seconds=opened.processes.children.most_cpu_seconds)
