"""The engine's front door: grade a submission, or only score it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from grader.checks import Check
from grader.checks.context import CheckContext, RubricJudge, student_code_of
from grader.checks.registry import kind_named
from grader.engine.blame import Blame
from grader.engine.cache import Cache, Records
from grader.engine.collecting import CollectingChecker, all_checks
from grader.engine.explain import ExplainOptions, explain
from grader.engine.fingerprint import FileUse
from grader.engine.loaded import LoadedExercise
from grader.engine.open_submission import OpenSubmission
from grader.engine.rehearsal import rehearse
from grader.engine.reporting import make_report
from grader.engine.scoring import ScoreOptions, Scores, score, score_alone
from grader.errors import ExerciseError
from grader.exercise import Exercise, Limits
from grader.exercise.copies import is_self_study
from grader.report import Report
from grader.report.redaction import redact
from grader.sandbox.children import Children
from grader.sandbox.launchers import Sandbox
from grader.submission import Submission

if TYPE_CHECKING:
    from grader.engine.explain.diagnosis import Mistakes

_EVERY_CHECK, _USUAL_FEEDBACK = ScoreOptions(), ExplainOptions()


@dataclass(frozen=True)
class Grading:
    """The result of grading one submission."""

    scores: Scores
    revealed: Report  # with hidden detail, for the instructor alone
    new_records: Records  # give these to a later grading, so that it need not run them again
    self_study: bool = False  # then nothing is kept from the student

    @property
    def report(self) -> Report:
        """Return the report as the student may see it."""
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
        self._loaded = LoadedExercise(exercise, sandbox, cache or Cache(), judge)
        self.fingerprint, self.reference = self._loaded.fingerprint, self._loaded.reference
        self._blame = Blame(self._loaded)

    def grade(
        self,
        submission: Submission,
        scoring: ScoreOptions = _EVERY_CHECK,
        explaining: ExplainOptions = _USUAL_FEEDBACK,
        earlier: Records | None = None,
    ) -> Grading:
        """Score a submission, explain its failures, and make the report.

        Those of the `earlier` records that still hold are reused.
        """
        checks = self._chosen(scoring)
        with self._open(submission, scoring, earlier) as opened:
            scores = score(opened, checks, scoring)
            if scoring.blame_exercise:
                self._blame.withhold_unfair(submission, scores)
            feedback = explain(opened, scores, explaining, self._known_mistakes)
        results, self_study = feedback.results, is_self_study(self.exercise.root)
        if self_study:
            from grader.checks.self_marks import with_self_marks

            results = with_self_marks(self.exercise, results)
        report = make_report(
            self.exercise,
            submission,
            scores.inspection,
            results,
            feedback.mistake,
            self.sandbox.children.protections,
        )
        return Grading(scores, report, opened.new_records, self_study)

    def visible_report(self, submission: Submission, earlier: Records) -> Report:
        """Return the report that the submission would get if there were no hidden checks."""
        visible = ScoreOptions(checks=[check for check in self.checks if not check.hidden])
        return self.grade(submission, visible, earlier=earlier).report

    def score(self, submission: Submission, options: ScoreOptions = _EVERY_CHECK) -> Scores:
        """Return each check's outcome, with no explanation and no report."""
        scores = score_alone(self._loaded, submission, self._chosen(options), options)
        if options.blame_exercise:
            self._blame.withhold_unfair(submission, scores)
        return scores

    def refuse_broken(self) -> None:
        """Raise an error if a right answer would fail any check. The message is for the author."""
        self._blame.refuse_broken()

    @property
    def checks(self) -> list[Check]:
        """Return the checks in the order in which they run.

        Raises an ExerciseError if there are none, or if any can't be collected.
        """
        checks = all_checks(self._loaded)
        if not checks and not self.exercise.lacks_hidden_checks:
            folder = self.exercise.shown(self.exercise.folder)
            raise ExerciseError(f"{folder} has no checks. Add cases.yaml, properties.py or a test.")
        return checks

    @property
    def code_checks(self) -> list[Check]:
        """Return the checks of the student's code, which leaves out those of their own tests."""
        return [check for check in self.checks if kind_named(check.kind).judges_code]

    @property
    def reference_checks(self) -> list[Check]:
        """Return the checks that the reference should pass. It need not have tests of its own."""
        return [check for check in self.checks if self._loaded.is_for_reference(check)]

    @cached_property
    def mistakes(self) -> "Mistakes":
        """Return the exercise's known mistakes, which are run only when they are asked about."""
        from grader.engine.explain.diagnosis import Mistakes

        return Mistakes(self._loaded)

    def check_key(self, check: Check) -> str:
        """Return a hash of all in the exercise that is known to bear on the check's outcome."""
        return self._loaded.check_key(check)

    def files_used(self, checks: Sequence[Check]) -> set[FileUse]:
        """Return the files that these checks use when no student takes part."""
        return {use for attempt in rehearse(self._loaded, checks) for use in attempt.uses}

    def context(self, submission: Submission, limits: Limits | None = None) -> CheckContext:
        """Return a way to call a submission outside any check. Each session gets a fresh child."""
        student_code = student_code_of(self.exercise, submission, limits)
        return self._loaded.context(submission, Children(self.sandbox.children, student_code))

    def checker(self, kind: str, hidden: bool) -> CollectingChecker:
        """Return a way to ask an author's files something, with no student. Close it afterwards."""
        return CollectingChecker(self._loaded, kind, hidden)

    def warm_up(self) -> None:
        """Have the processes that grading will need start in the background."""
        self._loaded.warm_up()

    def close(self) -> None:
        """End the exercise's processes. The sandbox stays open, for whoever opened it."""
        self._loaded.close()

    def _open(
        self, submission: Submission, options: ScoreOptions, earlier: Records | None
    ) -> OpenSubmission:
        return OpenSubmission(self._loaded, submission, options.limits, options.remember, earlier)

    def _chosen(self, options: ScoreOptions) -> Sequence[Check]:
        return self.checks if options.checks is None else options.checks

    @cached_property
    def _known_mistakes(self) -> "Mistakes | None":
        release = self.exercise.release
        return self.mistakes if self.exercise.mistakes or (release and release.mistakes) else None
