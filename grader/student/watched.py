"""One exercise, with its sandbox kept warm so that grading a save costs only its checks."""

import time
from contextlib import suppress
from pathlib import Path

from grader.course import load_exercise
from grader.engine.cache import Records
from grader.engine.explain import ExplainOptions
from grader.engine.explain.hints import failing_functions
from grader.engine.fingerprint import FileUse
from grader.engine.grader import Grader
from grader.errors import GradeError, UsageError
from grader.exercise import Exercise
from grader.local import in_a_hurry, open_sandbox, policy_for
from grader.report import Report
from grader.sandbox.launchers import Sandbox
from grader.submission import Submission
from grader.submission.reading import read_submission

_SAVE_SECONDS = 0.1


class WatchedExercise:
    """An exercise that is graded again after each save, with its latest report."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.exercise: Exercise | None = None
        self.report: Report | None = None
        self.problem: str | None = None  # why there is no report
        self.failing: list[str] = []  # functions
        self.runs = 0
        self._sandbox: Sandbox | None = None
        self._grader: Grader | None = None
        self._state: object = None  # of the exercise, when the grader was made
        self._uses: set[FileUse] = set()  # by any check so far
        self._submission: Submission | None = None
        self._records: Records = {}
        self._unshrunk = False

    def refresh(self) -> bool:
        """Grade the files as they are now. Return False if they have not changed."""
        try:
            grader = self._current_grader()
            submission = _read_saved(grader.exercise)
            if submission == self._submission:
                return False
            self._submission, self._records, self._unshrunk = submission, {}, True
            self._grade(grader, submission, ExplainOptions(rerun=False))
        except GradeError as error:
            self._fail(error)
        self.runs += 1
        return True

    def shrink(self) -> bool:
        """Find smaller examples of the first failures, and return whether the report changed.

        The score stays.
        """
        unshrunk, self._unshrunk = self._unshrunk, False
        before = self.report
        if unshrunk and self._grader and self._submission and before and not before.passed:
            try:
                self._grade(self._grader, self._submission, ExplainOptions())
            except GradeError as error:
                self._fail(error)
        return self.report != before

    def traced(self) -> Report | None:
        """Return the last report again, with its first failure line by line."""
        if not (self._grader and self._submission):
            return None
        try:
            grading = self._grader.grade(
                self._submission, explaining=ExplainOptions(trace=True), earlier=self._records
            )
        except GradeError as error:
            self._fail(error)
            return None
        return grading.report

    def close(self) -> None:
        if self._grader:
            self._grader.close()
        if self._sandbox:
            self._sandbox.close()
        self._sandbox = self._grader = self._submission = None

    def _grade(self, grader: Grader, submission: Submission, options: ExplainOptions) -> None:
        grading = grader.grade(submission, in_a_hurry(), options, self._records)
        self._records |= grading.new_records
        self._uses |= grading.scores.uses
        self._state = self._state_of(grader)
        self.report, self.problem = grading.report, None
        self.failing = failing_functions(grader.exercise, grading.scores.results)

    def _fail(self, error: GradeError) -> None:
        self.close()
        self.report, self.problem = None, str(error)

    def _current_grader(self) -> Grader:
        """Return the last grader, with its warm checkers, or a new one if the exercise changed."""
        self.exercise = load_exercise(self.folder)
        self._sandbox = self._sandbox or open_sandbox(policy_for(self.exercise))
        fresh = Grader(self.exercise, self._sandbox)
        if self._grader is None or self._state_of(fresh) != self._state:
            if self._grader:
                self._grader.close()
            self._grader, self._submission = fresh, None
        return self._grader

    def _state_of(self, grader: Grader) -> object:
        checks = [(check.name, check.options, grader.check_key(check)) for check in grader.checks]
        exercise, fingerprint = grader.exercise, grader.fingerprint
        return checks, exercise.settings, exercise.release, fingerprint.dependencies(self._uses)


def _read_saved(exercise: Exercise) -> Submission:
    """Read the student's files, and try once more if a save seems to be under way.

    In the middle of one, a file can be empty, cut short or missing for a moment.
    """
    with suppress(UsageError):
        if (submission := read_submission(exercise)).source:
            return submission
    time.sleep(_SAVE_SECONDS)
    return read_submission(exercise)
