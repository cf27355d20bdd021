"""What running a check on the reference shows: which files it uses, and whether it is sound."""

from collections.abc import Callable

from grader.checks import Check
from grader.checks.outcome import Outcome
from grader.engine.checker.pool import NO_SUBMISSION
from grader.engine.fingerprint import Dependencies, FileUse
from grader.engine.loaded import LoadedExercise
from grader.engine.options import RunOptions
from grader.errors import ExerciseError, MachineError
from grader.submission import Submission

# Runs one check on a solution, and gives its outcome and the files that it used.
RunCheck = Callable[[Submission, RunOptions], tuple[Outcome, set[FileUse]]]


class ReferenceRuns:
    """Each is made only when a student's run calls for it, and never depends on that student."""

    def __init__(self, setting: LoadedExercise, run_check: RunCheck) -> None:
        self._setting, self._run_check = setting, run_check
        self._grants: dict[str, frozenset[FileUse]] = {}  # by the check's id
        self._outcomes: dict[str, Outcome] = {}

    def known_grants(self, check: Check) -> frozenset[FileUse]:
        return self._grants.get(check.id, frozenset())

    def learn_grants(self, check: Check) -> bool:
        """Find the files that the check uses with no student. Returns whether there is news."""
        if check.id in self._grants:
            return False
        fingerprint, cache = self._setting.fingerprint, self._setting.cache
        key = fingerprint.key("files", self._setting.check_key(check))
        found = cache.recall(key, Dependencies)
        if found is None or not fingerprint.still_hold(found):
            options = RunOptions(checks=[check], shrink=False, blame_exercise=False, rehearsal=True)
            outcome, uses = self._run_check(self._setting.reference or NO_SUBMISSION, options)
            _refuse_suspect(check, outcome)
            found = fingerprint.dependencies(uses)
            cache.keep(key, found)
        self._grants[check.id] = frozenset(use for use, _ in found)
        return bool(found)

    def blame_exercise(self, check: Check, outcome: Outcome) -> None:
        """Raises an ExerciseError if a right answer would have failed the check too."""
        if not outcome.maybe_check_fault:
            return
        if flaw := check.flaw or self._flaw(check, outcome):
            raise ExerciseError(
                f'The check "{check.name}" can\'t be graded: {flaw}\nRun `grade verify` for more.'
            )

    def _flaw(self, check: Check, students: Outcome) -> str | None:
        """Of a hidden check, nothing is quoted that could hold an input or a student's words."""
        if self._setting.reference is None:
            if students.refusal and check.hidden:
                return "it needs something that can't cross to the student's code. Add a reference."
            return students.refusal
        if check.id not in self._outcomes:
            options = RunOptions(checks=[check], shrink=False, blame_exercise=False, remember=True)
            outcome, _ = self._run_check(self._setting.reference, options)
            _refuse_suspect(check, outcome)
            self._outcomes[check.id] = outcome
        own = self._outcomes[check.id]
        is_skipped_by_rule = own.verdict == "skipped" and own.signature
        if not own.failed or is_skipped_by_rule:
            return None
        frames = own.detail.traceback if own.detail else []
        where = f" The reference {own.signature} at {frames[-1].place}." if frames else ""
        said = where if check.hidden else f" {own.message}{where}"
        return f"it fails for a right answer too.{said}"


def _refuse_suspect(check: Check, outcome: Outcome) -> None:
    if outcome.maybe_machine_fault:
        raise MachineError(f'On this machine, the reference did not finish "{check.name}".')
