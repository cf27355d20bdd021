"""Naming the mistake: a submission gets the hint of the one known mistake that fails like it.

A few checks can't tell every slip from every other, so the two must also agree on probes.
"""

from collections.abc import Callable
from functools import cache, partial

from grader.checks import Check
from grader.checks.registry import kind_named
from grader.engine.explain.prober import NO_PROBE_HASH, Prober
from grader.engine.loaded import LoadedExercise
from grader.engine.open_submission import OpenSubmission
from grader.engine.reporting import signatures
from grader.engine.rules import Results
from grader.engine.scoring import ScoreOptions, score_alone
from grader.exercise import KnownMistake, ProbeHash
from grader.exercise.mistakes import hint_of
from grader.submission.reading import read_submission

# Whether the submission answers a function's probes as this mistake does.
BehavesLike = Callable[[KnownMistake, str], bool]

_UNKNOWN = "unknown"  # the signature on a check that was added after the release


def _failing_functions(results: Results) -> list[str]:
    failed = [(check, outcome) for check, outcome in results if outcome.failed]
    named = {check.function for check, _ in failed if check.function}
    return sorted(named.union(*(outcome.called for _, outcome in failed)))


def _subject(check: Check) -> str | None:
    """Return the function that a check is about, if that is known."""
    return check.function or check.subject


class Mistakes:
    """An exercise's known mistakes. They are run only when a failure needs them, and once."""

    def __init__(self, loaded: LoadedExercise) -> None:
        exercise = loaded.exercise
        self._loaded, self._exercise = loaded, exercise
        self.prober = Prober(loaded)
        self._described: dict[tuple[str, ...], KnownMistake] = {}
        self._probe_hashes: dict[tuple[str, str], ProbeHash] = {}
        released = exercise.release.mistakes if exercise.release else []
        self._paths = {path.stem: path for path in exercise.mistakes}
        self._released = {mistake.name: mistake for mistake in released}

    def diagnose(self, opened: OpenSubmission, results: Results) -> KnownMistake | None:
        """Return the one known mistake that fails as this submission does, if there is just one."""
        results = [(check, out) for check, out in results if kind_named(check.kind).judges_code]
        if not any(signatures(results)):
            return None
        # Cases tell the most and cost the least. The other checks run on the mistakes they leave.
        cases = [
            (check, outcome)
            for check, outcome in results
            if kind_named(check.kind).has_fixed_inputs
        ]
        names = list(self._paths or self._released)
        behaves_like = self._comparison(opened)
        matches = self._matching(names, cases)
        if not any(signatures(cases)):
            matches = self._matching([match.name for match in matches], results)
        failing = _failing_functions(cases if any(signatures(cases)) else results)
        matches = [m for m in matches if all(behaves_like(m, function) for function in failing)]
        matches = matches or self._matching_one_function(names, cases, behaves_like)
        matches = [match for match in matches if not self._is_ruled_out(match.name, results)]
        if len(matches) > 1:
            matches = self._matching([match.name for match in matches], results)
        return matches[0] if len(matches) == 1 and matches[0].hint else None

    def describe(self, name: str, checks: list[Check]) -> KnownMistake:
        """Return a mistake with its signatures on these checks."""
        key = (name, *(check.id for check in checks))
        if key not in self._described:
            describe = self._measure if self._paths else self._look_up
            self._described[key] = describe(name, checks)
        return self._described[key]

    def probe_hashes(self, name: str, checks: list[Check]) -> dict[str, ProbeHash]:
        """Return a mistake's probe hash for each function in which it fails these checks."""
        results = self._score(name, checks)
        return {
            function: self._probe_hash(name, function) for function in _failing_functions(results)
        }

    def _probe_hash(self, name: str, function: str) -> ProbeHash:
        if not self._paths:
            return self._released[name].probe_hashes.get(function, NO_PROBE_HASH)
        if (name, function) not in self._probe_hashes:
            mistake = read_submission(self._exercise, self._paths[name])
            self._probe_hashes[name, function] = self.prober.hash_of_mistake(mistake, function)
        return self._probe_hashes[name, function]

    def _comparison(self, opened: OpenSubmission) -> BehavesLike:
        """Return a test of the submission against a mistake. With no probes, every one passes."""
        if opened.inspection.outcome.failed:  # none of its functions may be called
            return lambda mistake, function: True
        own_hash = cache(partial(self.prober.hash_of_student, opened))

        def behaves_like(mistake: KnownMistake, function: str) -> bool:
            probe_hash = self._probe_hash(mistake.name, function)
            return not probe_hash.probes or own_hash(function, probe_hash.probes) == probe_hash

        return behaves_like

    def _matching(self, names: list[str], results: Results) -> list[KnownMistake]:
        checks, own = [check for check, _ in results], signatures(results)
        mistakes = [self.describe(name, checks) for name in names]
        return [mistake for mistake in mistakes if mistake.signatures == own]

    def _matching_one_function(
        self, names: list[str], cases: Results, behaves_like: BehavesLike
    ) -> list[KnownMistake]:
        """Return the mistakes that match in one function. The student may not have begun others."""
        checks, own = [check for check, _ in cases], signatures(cases)
        failing = dict.fromkeys(_subject(check) for check, outcome in cases if outcome.failed)

        def agrees_on(function: str | None, mistake: KnownMistake) -> bool:
            columns = zip(checks, own, mistake.signatures, strict=True)
            if any(ours != theirs for c, ours, theirs in columns if _subject(c) == function):
                return False
            # Tests name no function. They are taken together, and probed in all that they call.
            group = [(check, outcome) for check, outcome in cases if _subject(check) == function]
            return all(behaves_like(mistake, called) for called in _failing_functions(group))

        mistakes = [self.describe(name, checks) for name in names]
        return [m for m in mistakes if any(agrees_on(function, m) for function in failing)]

    def _is_ruled_out(self, name: str, results: Results) -> bool:
        """Return whether the submission passes a check that the mistake fails.

        A function fails in the same way whichever of its helpers is wrong. The checks of the helper
        that holds the mistake tell the two apart.
        """
        mistake = self.describe(name, [check for check, _ in results])
        return any(
            outcome.verdict == "passed" and theirs not in ("", _UNKNOWN)
            for (_, outcome), theirs in zip(results, mistake.signatures, strict=True)
        )

    def _measure(self, name: str, checks: list[Check]) -> KnownMistake:
        return KnownMistake(name, hint_of(self._paths[name]), signatures(self._score(name, checks)))

    def _score(self, name: str, checks: list[Check]) -> Results:
        mistake = read_submission(self._exercise, self._paths[name])
        return score_alone(self._loaded, mistake, checks, ScoreOptions(remember=True)).results

    def _look_up(self, name: str, checks: list[Check]) -> KnownMistake:
        assert self._exercise.release
        mistake = self._released[name]
        by_name = dict(zip(self._exercise.release.checks, mistake.signatures, strict=False))
        found = [by_name.get(check.name, _UNKNOWN) for check in checks]
        return KnownMistake(name, mistake.hint, found)
