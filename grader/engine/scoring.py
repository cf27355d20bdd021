"""One run: a submission's way through the checks, reusing each outcome that still holds."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial

from grader.checks import Check
from grader.checks.outcome import Outcome
from grader.checks.properties.kind import UNDECIDED
from grader.checks.registry import KINDS
from grader.engine.cache import Record, Records
from grader.engine.checker.pool import NO_SUBMISSION
from grader.engine.executor import Attempt, CheckRunner
from grader.engine.explain.failed_cells import with_failed_cell
from grader.engine.explain.tracing import without_trace, worth_tracing
from grader.engine.fingerprint import FileUse
from grader.engine.loaded import LoadedExercise
from grader.engine.options import RunOptions
from grader.engine.reference import ReferenceRuns
from grader.engine.rules import (
    Results,
    TimeoutRule,
    constant_functions,
    skip_incomplete_questions,
    skip_vacuous_checks,
)
from grader.exercise.copies import is_self_study
from grader.report.failures import DETAILED
from grader.sandbox.children import Children
from grader.submission import Submission


@dataclass
class Scores:
    """What came of a run."""

    inspection: Outcome  # of loading the file
    results: Results = field(default_factory=list)
    new_records: Records = field(default_factory=dict)  # to be given to a later run
    uses: set[FileUse] = field(default_factory=set)
    checks_run: int = 0
    most_cpu_seconds: float = 0  # that one child took
    children: Children | None = None  # of a notebook that runs once, until its runner is closed


class Runner:
    def __init__(
        self,
        setting: LoadedExercise,
        reference_runs: ReferenceRuns,
        submission: Submission,
        options: RunOptions,
        earlier: Records,
    ) -> None:
        self._setting, self._reference_runs = setting, reference_runs
        self._submission, self._options, self._earlier = submission, options, earlier
        self._is_shared = setting.exercise.shares_process and submission is not NO_SUBMISSION
        self._is_self_study = is_self_study(setting.exercise.root)
        self._run = Scores(Outcome("passed"))
        self._timeouts = TimeoutRule()
        self._apart: dict[str, Outcome] = {}  # of checks that judge no code, by their keys
        # What every key starts from. In a shared process it takes in each check that has run.
        self._past: str | None = setting.fingerprint.key(submission.key, options.limits)
        self._runs_once = setting.runs_once(submission)
        self._closing = ExitStack()

    def close(self) -> None:
        """End the submission's processes."""
        self._closing.close()

    def run(self, wanted: Sequence[Check], every_check: Callable[[], list[Check]]) -> Scores:
        """`every_check` is asked only where the wanted ones depend on those before them."""
        checks = _with_those_before(wanted, every_check()) if self._is_shared else wanted
        shared_by = len(every_check()) + 1 if self._is_shared else 0
        runner = CheckRunner(
            self._setting, self._reference_runs, self._submission, self._options, shared_by
        )
        run, ids = self._run, {check.id for check in wanted}
        self._closing.callback(self._close_runner, runner)
        if not checks or any(KINDS[check.kind].judges_code for check in checks):
            run.inspection = self._inspection(runner)
        for check in checks:
            outcome = self._timeouts.apply(self._outcome(runner, check))
            if check.id in ids:
                run.results.append((check, self._finish(runner, check, outcome)))
                if self._options.on_result:
                    self._options.on_result(check, outcome)
                if self._options.until_failure and outcome.failed:
                    break
        run.results = skip_incomplete_questions(skip_vacuous_checks(run.results))
        # A traced call needs a new process: the shared one has met the hidden checks by now.
        may_trace = self._options.trace or not self._runs_once
        if self._options.shrink and may_trace and not run.inspection.failed:
            self._trace_first_failures(runner)
        failed_cell_by_name = run.inspection.failed_cell_by_name
        run.results = [
            (c, with_failed_cell(c, outcome, failed_cell_by_name)) for c, outcome in run.results
        ]
        if self._runs_once:
            run.children = runner.children
        else:
            self.close()
        return run

    def _close_runner(self, runner: CheckRunner) -> None:
        runner.close()
        self._run.children = None
        self._run.most_cpu_seconds = runner.children.most_cpu_seconds

    def _inspection(self, runner: CheckRunner) -> Outcome:
        key = self._key("inspection")
        record = self._recall(key) or self._keep(key, Attempt(runner.inspect(), set()))
        skipped_statements = record.outcome.skipped_statements
        runner.children.loader.skip(skipped_statements)
        if skipped_statements:  # another run may find others, if the machine had a part in these
            left_out = sorted(skipped_statement.number for skipped_statement in skipped_statements)
            self._past = self._setting.fingerprint.key(self._past, left_out)
        return record.outcome

    def _outcome(self, runner: CheckRunner, check: Check) -> Outcome:
        if not KINDS[check.kind].judges_code:
            return self._outcome_apart(runner, check)
        if self._run.inspection.failed and not check.options.criterion:
            return self._run.inspection
        key, abandoned = self._key("outcome", check), self._timeouts.abandoned
        if record := self._recall(key):
            runner.pass_over(check, abandoned, record.outcome)
        else:
            record = self._keep(key, runner.run(check, abandoned))
            self._run.checks_run += record.outcome.verdict not in ("skipped", "pending")
        self._run.uses.update(use for use, _ in record.dependencies)
        if self._is_shared:
            is_lost = key is None or record.outcome.maybe_machine_fault
            self._past = (
                None if is_lost else self._setting.fingerprint.key(key, record.dependencies)
            )
        return record.outcome

    def _outcome_apart(self, runner: CheckRunner, check: Check) -> Outcome:
        """It has processes of its own, so nothing that became of the student's code bears on it."""
        unmet = KINDS[check.kind].unmet_need(check, partial(self._outcome_apart, runner))
        if unmet:
            return unmet
        check_key = self._setting.check_key(check)
        if check_key not in self._apart:
            key = self._setting.fingerprint.key(
                self._submission.key, self._options.limits, check_key
            )
            if not (record := self._recall(key)):
                record = self._keep(key, runner.run(check, frozenset()))
                self._run.checks_run += 1
            self._apart[check_key] = record.outcome
        return self._apart[check_key]

    def _finish(self, runner: CheckRunner, check: Check, outcome: Outcome) -> Outcome:
        if self._options.blame_exercise:
            self._reference_runs.blame_exercise(check, outcome)
        if not self._wants_shrinking(check, outcome):
            return outcome
        key = self._key("shrunk", check, outcome)
        return (self._recall(key) or self._keep(key, runner.shrink(check, outcome))).outcome

    def _wants_shrinking(self, check: Check, outcome: Outcome) -> bool:
        results, options = self._run.results, self._options
        if not KINDS[check.kind].can_shrink(check, outcome) or constant_functions(results):
            return False
        if self._runs_once:
            return False
        if check.hidden and options.shrink_hidden:
            return True
        if check.hidden and not self._is_self_study:
            return False
        return options.shrink and sum(earlier.failed for _, earlier in results) < DETAILED

    def _trace_first_failures(self, runner: CheckRunner) -> None:
        results, options = self._run.results, self._options
        shows_hidden = options.shrink_hidden or self._is_self_study
        for place in worth_tracing(results, options.trace, shows_hidden):
            check, outcome = results[place]
            key = self._key("traced", check, outcome, options.trace)
            if not (record := self._recall(key)):
                attempt = runner.trace(check, outcome)
                kept = attempt.outcome if options.trace else without_trace(attempt.outcome)
                record = self._keep(key, Attempt(kept, attempt.uses))
            results[place] = check, record.outcome

    def _key(self, what: str, check: Check | None = None, *more: object) -> str | None:
        """None once nothing can be reused or kept."""
        if self._past is None:
            return None
        about = check and self._setting.check_key(check)
        return self._setting.fingerprint.key(self._past, what, about, more)

    def _recall(self, key: str | None) -> Record | None:
        record = self._earlier.get(key or "")
        holds = record and self._setting.fingerprint.still_hold(record.dependencies)
        return record if holds else None

    def _keep(self, key: str | None, attempt: Attempt) -> Record:
        outcome = attempt.outcome
        record = Record(outcome, self._setting.fingerprint.dependencies(attempt.uses))
        is_open = outcome.verdict == "pending" and outcome.signature == UNDECIDED
        if key and not (outcome.maybe_machine_fault or is_open or outcome.verdict == "skipped"):
            self._run.new_records[key] = record
        return record


def _with_those_before(wanted: Sequence[Check], checks: list[Check]) -> Sequence[Check]:
    places = {check.id: place for place, check in enumerate(checks)}
    match wanted:
        case [new] if new.id not in places:  # a case that is about to be added
            return [*(check for check in checks if _turn(check) <= _turn(new)), new]
    return checks[: max((places[check.id] + 1 for check in wanted), default=0)]


def _turn(check: Check) -> tuple[bool, int]:
    return check.hidden, list(KINDS).index(check.kind)
