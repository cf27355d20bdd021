"""One submission while it is graded: its processes, and the outcomes that it need not run again."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from grader.checks import Check
from grader.checks.context import student_code_of
from grader.checks.outcome import Outcome
from grader.checks.registry import kind_named
from grader.engine.cache import Inspection, Record, Records
from grader.engine.fingerprint import FileUse
from grader.engine.loaded import LoadedExercise
from grader.engine.processes import Attempt, FreshProcesses, open_processes
from grader.engine.rehearsal import with_allowed_files
from grader.errors import ExerciseError, missing_feature_error
from grader.exercise import Limits
from grader.submission import Submission

if TYPE_CHECKING:
    from grader.engine.ahead import RunAhead


class OpenSubmission:
    """Gives a check's outcome from a record that still holds, or else by running the check.

    Use it in a `with` block. The records come from `earlier` or, with `remember`, from the cache.
    """

    def __init__(
        self,
        loaded: LoadedExercise,
        submission: Submission,
        limits: Limits | None,
        remember: bool,
        earlier: Records | None = None,
    ) -> None:
        self.loaded, self.submission = loaded, submission
        student_code = student_code_of(loaded.exercise, submission, limits)
        self.processes = open_processes(loaded, submission, student_code)
        self.inspection = Inspection(Outcome("passed"), [])
        self.new_records: Records = {}
        self.uses: set[FileUse] = set()
        self.checks_run = 0
        self._own_key = loaded.fingerprint.key(submission.key, limits)
        self._cache_key = loaded.fingerprint.key("records", submission.key) if remember else None
        if self._cache_key:
            earlier = loaded.cache.recall(self._cache_key, Records)
        self._earlier = earlier or {}
        self._outcomes_without_code: dict[str, Outcome] = {}
        self._missed_before = len(loaded.sandbox.missing_features())
        self._also_missed: list[str] = []
        self._ahead: RunAhead | None = None

    def __enter__(self) -> "OpenSubmission":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if self._ahead:
            self._ahead.close(wait=not isinstance(error, KeyboardInterrupt))
        self.processes.close()
        if missed := self.missing_features():
            self.new_records.clear()  # a grading that reused them would not know what was missed
            if isinstance(error, ExerciseError):  # such as an import in provided.py
                raise missing_feature_error(missed[0])
        if self._cache_key and self.new_records and not error:
            self.loaded.cache.keep(self._cache_key, self._earlier | self.new_records)

    def inspect(self) -> None:
        """Find what is wrong with the file as a whole, and which statements every child skips."""
        key = self.loaded.fingerprint.key(self._own_key, "inspection")
        kept = self._recall(key)
        self.inspection = kept if isinstance(kept, Inspection) else self.processes.inspect()
        if self.inspection is not kept:
            self._keep(key, self.inspection)
        self.processes.children.loader.skip(self.inspection.skipped_statements)

    def run_ahead(self, checks: Sequence[Check]) -> None:
        """Let a second core begin on these checks, which are all visible or all hidden.

        Their children run side by side, so it is done only where the kernel keeps those apart.
        """
        if self._ahead:
            self._ahead.close()
        loaded = self.loaded
        is_apart = {"landlock", "seccomp"} <= {*loaded.sandbox.children.protections}
        is_needless = self._earlier or self.inspection.outcome.failed
        is_worth_it = sum(check.runs_authors_code for check in checks) > 1 and not is_needless
        if is_apart and is_worth_it and not loaded.exercise.shares_process:
            from grader.engine.ahead import RunAhead

            self._ahead = RunAhead(loaded, self.processes, checks)

    def outcome_of(self, check: Check, abandoned: frozenset[str]) -> Outcome:
        """Return a check's outcome. Calls of an `abandoned` function are not waited for."""
        if not kind_named(check.kind).judges_code:
            return self._outcome_without_code(check)
        if self.inspection.outcome.failed and not check.is_written_work:
            return self.inspection.outcome
        processes = self.processes
        past = processes.past
        key = None if past is None else self.key("outcome", check, past)
        record = self._recall(key)
        if record is None:
            run = partial(processes.run, check, abandoned)
            passed = self._ahead and self._ahead.take(check, abandoned)
            record = self._record(key, passed or with_allowed_files(self.loaded, processes, run))
            self.checks_run += record.outcome.verdict not in ("skipped", "pending")
        processes.add_to_past(check, abandoned, key, record)
        self.uses.update(use for use, _ in record.dependencies)
        return record.outcome

    def recall_or_make(self, key: str, make: Callable[[], Attempt]) -> Outcome:
        """Return the outcome that is kept under this key, or else make it and keep it."""
        return (self._recall(key) or self._record(key, make())).outcome

    def key(self, purpose: str, check: Check, *more: object) -> str:
        """Return the key of something that is worked out for one check on this submission."""
        # Another grading may skip other statements, if the machine had a part in these.
        skipped = sorted(statement.number for statement in self.inspection.skipped_statements)
        check_key = self.loaded.check_key(check)
        return self.loaded.fingerprint.key(self._own_key, skipped, purpose, check_key, more)

    def missing_features(self) -> list[str]:
        """Return what code has asked of the launcher in vain since this submission was opened."""
        return [*self.loaded.sandbox.missing_features()[self._missed_before :], *self._also_missed]

    def note_missing(self, feature: str) -> None:
        """Add to the missing features one that the launcher itself can't notice."""
        self._also_missed.append(feature)

    def _outcome_without_code(self, check: Check) -> Outcome:
        """Run a check that doesn't judge the student's code, such as one of their own tests.

        It has processes of its own, so it runs even if their code failed to load.
        """
        if unmet := kind_named(check.kind).unmet_need(check, self._outcome_without_code):
            return unmet
        key = self.loaded.fingerprint.key(self._own_key, self.loaded.check_key(check))
        if key not in self._outcomes_without_code:
            record = self._recall(key)
            if record is None:
                with FreshProcesses.beside(self.processes) as own:
                    run = partial(own.run, check)
                    record = self._record(key, with_allowed_files(self.loaded, own, run))
                self.checks_run += 1
            self._outcomes_without_code[key] = record.outcome
        return self._outcomes_without_code[key]

    def _recall(self, key: str | None) -> Record | None:
        record = self._earlier.get(key or "")
        holds = record and self.loaded.fingerprint.still_hold(record.dependencies)
        return record if holds else None

    def _record(self, key: str | None, attempt: Attempt) -> Record:
        record = Record(attempt.outcome, self.loaded.fingerprint.dependencies(attempt.uses))
        self._keep(key, record)
        return record

    def _keep(self, key: str | None, record: Record) -> None:
        outcome = record.outcome
        may_change = outcome.maybe_machine_fault or outcome.reason == "undecided"
        if key and not may_change and outcome.verdict != "skipped":
            self.new_records[key] = record
