"""Comparing grade's verdicts on the author's own files with those that plain Python gives."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, takewhile

from grader.authoring.verify.plain.operations import PlainVerdict
from grader.authoring.verify.plain.runner import (
    DOCTEST,
    GRADESCOPE_TEST,
    PROPERTY,
    TEST,
    PlainRunner,
)
from grader.checks import Check
from grader.checks.cases.judging import CHANGED_ARGUMENT
from grader.checks.outcome import Outcome
from grader.engine.grader import Grader
from grader.engine.scoring import ScoreOptions
from grader.sandbox.faults import UNANSWERED
from grader.sandbox.launchers.native.children import native_platform
from grader.submission import Submission
from grader.submission.reading import read_submission
from grader.text import printable

_PLAINLY = {TEST: "in plain pytest", PROPERTY: "in plain Python", DOCTEST: "in plain doctest"}
_PLAINLY[GRADESCOPE_TEST] = _PLAINLY[TEST]
_ON_PURPOSE = CHANGED_ARGUMENT, "not plain data", UNANSWERED
_MOST_A_FILE = 3  # each takes fresh processes to confirm
_PASSED = Outcome("passed")


def disagreements(
    grader: Grader, survivors: dict[str, Submission], options: ScoreOptions
) -> Iterator[str]:
    """Yield a problem for each check whose verdict on an author's file depends on the boundary.

    `options` are those under which the files have been graded, so their outcomes are at hand.
    """
    exercise, checks = grader.exercise, _comparable_checks(grader)
    is_native = grader.sandbox.children.platform == native_platform()
    if not (checks and exercise.reference and is_native):
        return
    with PlainRunner(grader) as runner:
        comparison = _Comparison(grader, runner, checks)
        for path in (exercise.reference, *exercise.accepted, *exercise.mistakes):
            answer = read_submission(exercise, path)
            scores = grader.score(answer, replace(options, checks=checks))
            if not scores.inspection.outcome.failed:  # as when it uses a forbidden name
                outcomes = {check.id: outcome for check, outcome in scores.before_rules}
                is_reference = path == exercise.reference
                yield from comparison.problems(exercise.shown(path), answer, outcomes, is_reference)
        for name, mutant in survivors.items():
            outcomes = {check.id: _PASSED for check in checks}
            yield from comparison.problems(f"The mutant `{name}`", mutant, outcomes, False)


def _comparable_checks(grader: Grader) -> list[Check]:
    checks = grader.code_checks
    if grader.exercise.shares_process:  # then each depends on all that ran before it
        are_doctests = bool(checks) and checks[0].kind == DOCTEST
        kinds = [DOCTEST] if are_doctests else [TEST, GRADESCOPE_TEST, PROPERTY]
        checks = list(takewhile(lambda check: check.kind in kinds, checks))
    checks = [check for check in checks if check.kind in _PLAINLY]
    crosses = any(check.kind != DOCTEST or check.spec.vocabulary for check in checks)
    return checks if crosses else []


class _Comparison:
    """Compares file after file. The reference comes first, and shows which checks can be run."""

    def __init__(self, grader: Grader, runner: PlainRunner, checks: list[Check]) -> None:
        self._grader, self._runner, self._checks = grader, runner, checks
        self._is_shared = grader.exercise.shares_process
        self._usable: set[str] = set()  # the checks on which the two agree for the reference

    def problems(
        self, file: str, answer: Submission, outcomes: dict[str, Outcome], is_reference: bool
    ) -> list[str]:
        """Return the problems of one file, given grade's outcomes on it."""
        checks = [check for check in self._checks if _is_verdict(outcomes[check.id])]
        if self._is_shared:
            checks = list(takewhile(checks.__contains__, self._checks))
        wanted = [check for check in checks if is_reference or check.id in self._usable]
        verdicts = self._runner.run(answer, checks if self._is_shared and wanted else wanted)
        suspects = []
        for check in wanted:
            outcome, verdict = outcomes[check.id], verdicts.get(check.id)
            if _differ(outcome, verdict) and not self._is_shared:
                verdict = self._runner.run(answer, [check]).get(check.id)  # with no other's traces
            if verdict and not _differ(outcome, verdict) and is_reference:
                self._usable.add(check.id)
            elif (
                verdict and _differ(outcome, verdict) and not (is_reference and verdict.is_doubtful)
            ):
                suspects.append(check)
        confirmed = (self._confirmed(file, answer, check) for check in suspects)
        return list(islice(filter(None, confirmed), _MOST_A_FILE))

    def _confirmed(self, file: str, answer: Submission, check: Check) -> str | None:
        """Run a check both ways again, twice and in fresh processes. Return what still differs."""
        upto = self._checks[: self._checks.index(check) + 1] if self._is_shared else [check]
        afresh, seen = ScoreOptions(checks=[check], blame_exercise=False), set[bool]()
        for _ in range(2):
            [(_, outcome)] = self._grader.score(answer, afresh).before_rules
            self._runner.forget()
            verdict = self._runner.run(answer, upto, is_watched=outcome.failed).get(check.id)
            if not (verdict and _is_verdict(outcome) and _differ(outcome, verdict)):
                return None
            if verdict.passed and (verdict.met_guard or _is_on_purpose(outcome)):
                return None
            seen.add(verdict.passed)
        assert verdict
        return _describe(file, check, outcome, verdict) if len(seen) == 1 else None


def _is_verdict(outcome: Outcome) -> bool:
    """Whether the check ran to its end, and was not stopped by a limit or by a rule."""
    return outcome.verdict in ("passed", "failed", "error") and not outcome.maybe_machine_fault


def _differ(outcome: Outcome, verdict: PlainVerdict | None) -> bool:
    return verdict is not None and verdict.passed == outcome.failed


def _is_on_purpose(outcome: Outcome) -> bool:
    """Whether grade failed the check by a rule of its own, which it has named."""
    is_named = outcome.refusal or outcome.signature == "undefined"
    is_named = is_named or outcome.reason == "returned_failure"  # which plain pytest lets pass
    return bool(is_named) or any(words in outcome.message for words in _ON_PURPOSE)


def _describe(file: str, check: Check, outcome: Outcome, verdict: PlainVerdict) -> str:
    plainly = _PLAINLY[check.kind]
    if verdict.passed:
        said = outcome.message.partition("\n")[0][:200]
        verdicts = f"fails in grade ({said}), but passes {plainly}"
    else:
        verdicts = f"passes in grade, but fails {plainly} ({verdict.error})"
    return printable(
        f'{file}: "{check.name}" {verdicts}. The check relies on something that doesn\'t cross to '
        "the student's process, so it would give wrong scores. Test that in another way."
    )
