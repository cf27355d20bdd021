"""One exercise, kept ready so that grading a save costs only its checks."""

import time
from contextlib import suppress
from pathlib import Path

from grader.checks.model import Outcome
from grader.course import Exercise, load_exercise
from grader.errors import GradeError, UsageError
from grader.intake.submission import Submission, read_submission
from grader.report.model import Report
from grader.report.redaction import redact
from grader.student.pair import Pair
from grader.student.progress import checks_digest

_SAVE_SECONDS = 0.1


class WatchedExercise:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.exercise: Exercise | None = None
        self.report: Report | None = None
        self.problem: str | None = None  # why there is no report
        self.runs = 0
        self._pair: Pair | None = None
        self._checks = ""
        self._submission: Submission | None = None
        self._known: dict[str, Outcome] = {}
        self._unshrunk = False

    def refresh(self) -> bool:
        """Grade the files as they are now. False if they have not changed."""
        try:
            pair = self._ready()
            submission = _read_saved(pair.grader.exercise)
            if submission == self._submission:
                return False
            self._submission, self._known, self._unshrunk = submission, {}, True
            self.report, self.problem = redact(pair.grade(submission, self._known)), None
        except GradeError as error:
            self.close()
            self.report, self.problem = None, str(error)
        self.runs += 1
        return True

    def shrink(self) -> bool:
        """If the first failure is a property's, find a smaller example. The score stays."""
        unshrunk, self._unshrunk = self._unshrunk, False
        if not (unshrunk and self._pair and self._submission and self.report):
            return False
        results = zip(self._pair.grader.checks, self.report.checks, strict=True)
        first = next((check for check, result in results if result.detail), None)
        if first is None or first.kind != "property":
            return False
        self._known.pop(first.key, None)
        self.report = redact(self._pair.grader.grade(self._submission, self._known, shrink=True))
        return True

    def close(self) -> None:
        if self._pair:
            self._pair.close()
        self._pair = self._submission = None

    def _ready(self) -> Pair:
        if self._pair is None or checks_digest(self._pair.grader.exercise) != self._checks:
            self.close()
            self.exercise = load_exercise(self.folder)
            self._checks = checks_digest(self.exercise)
            self._pair = Pair(self.exercise)
        return self._pair


def _read_saved(exercise: Exercise) -> Submission:
    """In the middle of a save, a file can be empty, cut short or missing for a moment."""
    with suppress(UsageError):
        if (submission := read_submission(exercise)).source:
            return submission
    time.sleep(_SAVE_SECONDS)
    return read_submission(exercise)
