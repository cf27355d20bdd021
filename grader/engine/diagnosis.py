"""Naming the mistake: a submission gets the hint of the one known mistake that fails like it."""

import ast
from collections.abc import Callable
from pathlib import Path

from grader.checks.model import Check, Outcome
from grader.course import Exercise
from grader.course.exercise import KnownMistake
from grader.course.parameters import parse
from grader.engine.rules import Results
from grader.intake.submission import Submission, read_submission
from grader.storage import digest, keep, recall

Run = Callable[[Submission, dict[str, Outcome], list[Check]], Results]


def marks(results: Results) -> list[str]:
    """How a submission did on each check, in a form that gives no value away."""
    return [
        "" if outcome.verdict in ("passed", "pending") else _mark(check, outcome.mark)
        for check, outcome in results
    ]


def _mark(check: Check, how: str) -> str:
    return "failed" if check.kind == "property" else digest(how)[:12]


def hint_of(path: Path) -> str:
    return " ".join((ast.get_docstring(ast.Module(parse(path), [])) or "").split())


class Mistakes:
    """An exercise's known mistakes. They are run only when a failure needs them, and once."""

    def __init__(self, exercise: Exercise, context: Callable[[], str], run: Run) -> None:
        self._exercise, self._context, self._run = exercise, context, run
        self._known: dict[tuple[str, ...], KnownMistake] = {}
        released = exercise.release.mistakes if exercise.release else []
        self._paths = {path.stem: path for path in exercise.mistakes}
        self._released = {mistake.name: mistake for mistake in released}

    def diagnose(self, results: Results) -> KnownMistake | None:
        if not any(marks(results)):
            return None
        # Cases tell the most and cost the least. The other checks only settle what they leave open.
        cases = [result for result in results if result[0].kind in ("case", "test")]
        names = list(self._paths or self._released)
        matches = self._matching(names, cases) or self._matching_one_function(names, cases)
        if len(matches) > 1 or not any(marks(cases)):
            matches = self._matching([match.name for match in matches], results)
        return matches[0] if len(matches) == 1 and matches[0].hint else None

    def describe(self, name: str, checks: list[Check]) -> KnownMistake:
        """A mistake with its marks on these checks."""
        key = (name, *(check.key for check in checks))
        if key not in self._known:
            self._known[key] = (
                self._measure(name, checks) if self._paths else self._recall(name, checks)
            )
        return self._known[key]

    def _matching(self, names: list[str], results: Results) -> list[KnownMistake]:
        checks, own = [check for check, _ in results], marks(results)
        return [mistake for name in names if (mistake := self.describe(name, checks)).marks == own]

    def _matching_one_function(self, names: list[str], cases: Results) -> list[KnownMistake]:
        """A student who has made a mistake in one function may not have started on the next."""
        checks, own = [check for check, _ in cases], marks(cases)
        failing = {check.function for check, mark in zip(checks, own, strict=True) if mark}
        parts = [[i for i, check in enumerate(checks) if check.function == f] for f in failing]
        mistakes = [self.describe(name, checks) for name in names]
        return [m for m in mistakes if any(all(m.marks[i] == own[i] for i in p) for p in parts)]

    def _measure(self, name: str, checks: list[Check]) -> KnownMistake:
        submission = read_submission(self._exercise, self._paths[name])
        key = digest("mistake", self._context(), submission.key)
        known = recall(key, dict[str, Outcome]) or {}
        before = len(known)
        found = marks(self._run(submission, known, checks))
        if len(known) > before:
            keep(key, known)
        return KnownMistake(name, hint_of(self._paths[name]), found)

    def _recall(self, name: str, checks: list[Check]) -> KnownMistake:
        assert self._exercise.release
        mistake = self._released[name]
        by_name = dict(zip(self._exercise.release.checks, mistake.marks, strict=False))
        return KnownMistake(name, mistake.hint, [by_name.get(c.name, "unknown") for c in checks])
