"""Naming the mistake: a submission gets the hint of the one known mistake that fails like it."""

import ast
from collections.abc import Callable, Sequence
from pathlib import Path

from grader.checks.model import Check
from grader.checks.outcome import Outcome
from grader.checks.registry import KINDS
from grader.course.exercise import Exercise, KnownMistake
from grader.course.parameters import parse
from grader.engine.rules import Results
from grader.intake.reading import read_submission
from grader.intake.submission import Submission
from grader.storage import digest


def signatures(results: Results) -> list[str]:
    """How a submission did on each check, in a form that gives no value away.

    Students' copies store these, so they must not change.
    """
    return [_signature(check, outcome) for check, outcome in results]


def _signature(check: Check, outcome: Outcome) -> str:
    if not outcome.failed:
        return ""
    return "failed" if KINDS[check.kind].is_general else digest(outcome.signature)[:12]


def hint_of(path: Path) -> str:
    return " ".join((ast.get_docstring(ast.Module(parse(path), [])) or "").split())


class Mistakes:
    """An exercise's known mistakes. They are run only when a failure needs them, and once."""

    def __init__(
        self, exercise: Exercise, run: Callable[[Submission, Sequence[Check]], Results]
    ) -> None:
        self._exercise, self._run = exercise, run
        self._described: dict[tuple[str, ...], KnownMistake] = {}
        released = exercise.release.mistakes if exercise.release else []
        self._paths = {path.stem: path for path in exercise.mistakes}
        self._released = {mistake.name: mistake for mistake in released}

    def diagnose(self, results: Results) -> KnownMistake | None:
        if not any(signatures(results)):
            return None
        # Cases tell the most and cost the least. The other checks only settle what they leave open.
        cases = [(check, outcome) for check, outcome in results if KINDS[check.kind].diagnoses]
        names = list(self._paths or self._released)
        matches = self._matching(names, cases) or self._matching_one_function(names, cases)
        if len(matches) > 1 or not any(signatures(cases)):
            matches = self._matching([match.name for match in matches], results)
        return matches[0] if len(matches) == 1 and matches[0].hint else None

    def describe(self, name: str, checks: list[Check]) -> KnownMistake:
        """A mistake with its signatures on these checks."""
        key = (name, *(check.id for check in checks))
        if key not in self._described:
            describe = self._measure if self._paths else self._look_up
            self._described[key] = describe(name, checks)
        return self._described[key]

    def _matching(self, names: list[str], results: Results) -> list[KnownMistake]:
        checks, own = [check for check, _ in results], signatures(results)
        mistakes = [self.describe(name, checks) for name in names]
        return [mistake for mistake in mistakes if mistake.signatures == own]

    def _matching_one_function(self, names: list[str], cases: Results) -> list[KnownMistake]:
        """A student who has made a mistake in one function may not have started on the next."""
        checks, own = [check for check, _ in cases], signatures(cases)
        failing = {check.function for check, outcome in cases if outcome.failed}

        def agrees_on(function: str | None, mistake: KnownMistake) -> bool:
            columns = zip(checks, own, mistake.signatures, strict=True)
            return all(ours == theirs for c, ours, theirs in columns if c.function == function)

        mistakes = [self.describe(name, checks) for name in names]
        return [m for m in mistakes if any(agrees_on(function, m) for function in failing)]

    def _measure(self, name: str, checks: list[Check]) -> KnownMistake:
        path = self._paths[name]
        results = self._run(read_submission(self._exercise, path), checks)
        return KnownMistake(name, hint_of(path), signatures(results))

    def _look_up(self, name: str, checks: list[Check]) -> KnownMistake:
        assert self._exercise.release
        mistake = self._released[name]
        by_name = dict(zip(self._exercise.release.checks, mistake.signatures, strict=False))
        found = [by_name.get(check.name, "unknown") for check in checks]
        return KnownMistake(name, mistake.hint, found)
