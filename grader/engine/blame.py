"""Withholding a score where a failure may not be the student's: it is never a zero."""

from grader.checks import Check
from grader.checks.outcome import Outcome
from grader.checks.registry import kind_named
from grader.engine.collecting import all_checks
from grader.engine.loaded import LoadedExercise
from grader.engine.rehearsal import unfinished_reference
from grader.engine.scoring import ScoreOptions, Scores, score_alone
from grader.errors import ExerciseError, missing_feature_error
from grader.submission import Submission

_REMEMBERED = ScoreOptions(remember=True)


class Blame:
    """Asks the reference about a check that may be at fault. It is asked once for each check."""

    def __init__(self, loaded: LoadedExercise) -> None:
        self._loaded = loaded
        self._reference_outcomes: dict[str, Outcome] = {}  # by the check's id

    def withhold_unfair(self, scores: Scores) -> None:
        """Raise an error in place of a score that the launcher or the exercise may have lowered."""
        # Work that passes every check has shown that it can do without what it missed.
        if scores.missing_features and any(out.verdict != "passed" for _, out in scores.results):
            raise missing_feature_error(scores.missing_features[0])
        for check, outcome in scores.before_rules:
            if outcome.maybe_check_fault and (flaw := check.flaw or self._flaw(check, outcome)):
                raise ExerciseError(
                    f'The check "{check.name}" can\'t be graded: {flaw}\n'
                    "Run `grade verify` for more."
                )

    def _flaw(self, check: Check, students: Outcome) -> str | None:
        """Say why a right answer would fail the check too, or return None if it would not.

        Of a hidden check, nothing is quoted that could hold an input or a student's words.
        """
        if self._loaded.reference is None:
            if students.refusal and check.hidden:
                return "it needs something that can't cross to the student's code. Add a reference."
            return students.refusal
        if check.id not in self._reference_outcomes:
            self._reference_outcomes[check.id] = self._try_reference(self._loaded.reference, check)
        own = self._reference_outcomes[check.id]
        is_skipped_by_rule = own.verdict == "skipped" and own.signature
        if not own.failed or is_skipped_by_rule:
            return None
        frames = own.detail.traceback if own.detail else []
        where = f" The reference {own.signature} at {frames[-1].place}." if frames else ""
        said = where if check.hidden else f" {own.message}{where}"
        return f"it fails for a right answer too.{said}"

    def _try_reference(self, reference: Submission, check: Check) -> Outcome:
        loaded = self._loaded
        if loaded.runs_once(reference):
            # All are run and kept, or each check that is asked about would run the notebook again.
            of_code = [each for each in all_checks(loaded) if kind_named(each.kind).judges_code]
            score_alone(loaded, reference, of_code, _REMEMBERED)
        [(_, outcome)] = score_alone(loaded, reference, [check], _REMEMBERED).results
        if outcome.maybe_machine_fault:
            raise unfinished_reference(check)
        return outcome
