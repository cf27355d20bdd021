"""The engine: run an exercise's checks on a submission, and make the report."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

from grader.checks import Check
from grader.checks.context import CheckContext, RubricJudge, student_code_of
from grader.checks.outcome import Outcome
from grader.checks.registry import KINDS
from grader.engine.cache import Cache, Records
from grader.engine.collecting import CollectingChecker, collect_checks
from grader.engine.explain.diagnosis import Mistakes
from grader.engine.fingerprint import FileUse
from grader.engine.loaded import LoadedExercise
from grader.engine.missing_features import LackWatch
from grader.engine.options import RunOptions
from grader.engine.reference import ReferenceRuns
from grader.engine.reporting import make_report
from grader.engine.rules import Results
from grader.engine.scoring import Runner, Scores
from grader.errors import ExerciseError
from grader.exercise import Exercise, Limits
from grader.exercise.copies import is_self_study
from grader.report import Report
from grader.report.redaction import redact
from grader.sandbox.children import Children
from grader.sandbox.launchers import Sandbox
from grader.submission import Submission

_DEFAULTS = RunOptions()


@dataclass(frozen=True)
class Grading:
    run: Scores
    revealed: Report  # with hidden detail, for the instructor alone
    self_study: bool = False  # then nothing is kept from the student

    @property
    def report(self) -> Report:
        """What the student may see."""
        return self.revealed if self.self_study else redact(self.revealed)


class Grader:
    """One exercise as its files are now, ready to grade any number of submissions in turn."""

    def __init__(
        self,
        exercise: Exercise,
        sandbox: Sandbox,
        *,
        judge: RubricJudge | None = None,
        cache: Cache | None = None,
    ) -> None:
        self.exercise, self.sandbox = exercise, sandbox
        self._setting = LoadedExercise(exercise, sandbox, cache or Cache(), judge)
        self.fingerprint, self.reference = self._setting.fingerprint, self._setting.reference
        self._reference_runs = ReferenceRuns(self._setting, self._run_one)
        self.mistakes = Mistakes(self._setting, self._run_mistake)

    @property
    def checks(self) -> list[Check]:
        """In the order in which they run. Raises an ExerciseError if any can't be collected."""
        if not self._collected and not self.exercise.lacks_hidden_checks:
            folder = self.exercise.shown(self.exercise.folder)
            raise ExerciseError(f"{folder} has no checks. Add cases.yaml, properties.py or a test.")
        return self._collected

    @property
    def code_checks(self) -> list[Check]:
        """Without those that grade the student's own tests."""
        return [check for check in self.checks if KINDS[check.kind].judges_code]

    @property
    def reference_checks(self) -> list[Check]:
        """Those that the reference should pass. It need not come with tests of its own."""
        tests = self.exercise.settings.student_tests
        has_no_tests = tests and self.reference and self.reference.lacks(tests)
        return self.code_checks if has_no_tests else self.checks

    @cached_property
    def _collected(self) -> list[Check]:
        return collect_checks(self._setting)

    def check_key(self, check: Check) -> str:
        return self._setting.check_key(check)

    def warm_up(self) -> None:
        """Have the processes that grading will need start in the background."""
        self._setting.warm_up()

    def grade(
        self,
        submission: Submission,
        options: RunOptions = _DEFAULTS,
        earlier: Records | None = None,
    ) -> Grading:
        """Run the checks, name the mistake, and make the report."""
        with self._running(submission, options, earlier) as run:
            results = [(check, out) for check, out in run.results if KINDS[check.kind].judges_code]
            of_code = replace(run, results=results)
            mistake = self.mistakes.diagnose(submission, of_code) if options.diagnose else None
        protections = self.sandbox.children.protections
        report = make_report(self.exercise, submission, run, mistake, protections)
        return Grading(run, report, is_self_study(self.exercise.root))

    def run(
        self,
        submission: Submission,
        options: RunOptions = _DEFAULTS,
        earlier: Records | None = None,
    ) -> Scores:
        """The outcome of each check. Those of the `earlier` records that still hold are reused."""
        with self._running(submission, options, earlier) as run:
            return run

    @contextmanager
    def _running(
        self, submission: Submission, options: RunOptions, earlier: Records | None
    ) -> Iterator[Scores]:
        """Within the block, a notebook that runs once can still be called."""
        checks = self.checks if options.checks is None else options.checks
        cache, key = self._setting.cache, self.fingerprint.key("records", submission.key)
        if options.remember:
            earlier = cache.recall(key, Records)
        runner = Runner(self._setting, self._reference_runs, submission, options, earlier or {})
        with closing(runner):
            with LackWatch(self.sandbox, refuses=options.blame_exercise) as watch:
                run = runner.run(checks, every_check=lambda: self._collected)
                watch.judge(run)
            if options.remember and run.new_records:
                cache.keep(key, (earlier or {}) | run.new_records)
            yield run

    def context(self, submission: Submission, limits: Limits | None = None) -> CheckContext:
        """For calling a submission outside any check. Each of its sessions gets a fresh child."""
        student_code = student_code_of(self.exercise, submission, limits)
        return self._setting.context(submission, Children(self.sandbox.children, student_code))

    def checker(self, kind: str, hidden: bool) -> CollectingChecker:
        """For asking an author's files something that involves no student. Close it afterwards."""
        return CollectingChecker(self._setting, kind, hidden)

    def close(self) -> None:
        """The sandbox stays open, for whoever opened it."""
        self._setting.checkers.close()

    def _run_mistake(self, mistake: Submission, checks: Sequence[Check]) -> Results:
        options = RunOptions(checks=checks, shrink=False, blame_exercise=False, remember=True)
        return self.run(mistake, options).results

    def _run_one(self, solution: Submission, options: RunOptions) -> tuple[Outcome, set[FileUse]]:
        if self._setting.runs_once(solution) and options.remember:
            # All are run and kept, or each check that is asked about would run the notebook again.
            self.run(solution, replace(options, checks=self.code_checks))
        run = self.run(solution, options)
        [(_, outcome)] = run.results
        return outcome, run.uses
