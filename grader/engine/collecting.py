"""Finding an exercise's checks. No student takes part, so what a checker says of them is cached."""

from collections import Counter
from contextlib import closing
from dataclasses import replace
from itertools import product
from typing import Any, TypeVar

import msgspec

from grader.checks import Check
from grader.checks.registry import kinds_in
from grader.engine.checker import CheckerCalls, Checkers, CheckerSource
from grader.engine.fingerprint import Dependencies
from grader.engine.loaded import LoadedExercise
from grader.errors import ExerciseError, retry_once
from grader.sandbox.faults import Fault
from grader.storage import digest

T = TypeVar("T")

_SECONDS = 300  # for a checker to load its files, or to draw its examples
_MOST_CHECKS = 1000  # a guess from above, while they are not yet counted


def all_checks(loaded: LoadedExercise) -> list[Check]:
    """Return the exercise's checks in the order in which they run. They are collected once.

    Visible checks come first, so that nothing can carry a hidden input into their output.
    """
    if loaded.collected is None:
        exercise, checks = loaded.exercise, list[Check]()
        for hidden, kind in product((False, True), kinds_in(exercise)):
            if kind.files(exercise, hidden):
                with closing(CollectingChecker(loaded, kind.name, hidden)) as checker:
                    checks += _with_full_ids(list(kind.collect(exercise, hidden, checker)))
        loaded.collected = checks
    return loaded.collected


def _with_full_ids(checks: list[Check]) -> list[Check]:
    """Give each check an id such as `hidden/case/An empty list`. Twins differ by their content."""
    names, seen = Counter(check.id for check in checks), Counter[str]()
    identified = []
    for check in checks:
        own = check.id if names[check.id] == 1 else f"{check.id}#{digest(check.content)[:8]}"
        seen[own] += 1
        own += f"#{seen[own]}" if seen[own] > 1 else ""
        folder = "hidden" if check.hidden else "visible"
        identified.append(replace(check, id=f"{folder}/{check.kind}/{own}"))
    return identified


class CollectingChecker:
    """A Checker that meets the reference, or no solution at all."""

    def __init__(self, loaded: LoadedExercise, kind: str, hidden: bool) -> None:
        self._loaded, self._source = loaded, CheckerSource(kind, hidden, allowed_files=None)
        self._checkers = Checkers(loaded.sandbox)
        self._reference = loaded.shared_reference(_MOST_CHECKS)

    def ask(self, task: str, result: type[T], *args: Any) -> T:
        loaded, source = self._loaded, self._source
        fingerprint = loaded.fingerprint
        authors_code = fingerprint.authors_code(source.hidden)
        key = fingerprint.key("collected", source.kind, source.hidden, authors_code, task, args)
        kept = loaded.cache.recall(key, tuple[Any, Dependencies])
        if kept and fingerprint.still_hold(kept[1]):
            return msgspec.convert(kept[0], result)
        loaded.warm_up()
        context = loaded.context_without_student(self._reference)
        calls = CheckerCalls(self._checkers, source, context, _SECONDS)
        try:
            answer = retry_once(lambda: calls.ask(task, result, *args), _may_be_spoilt)
        except Fault:
            folder = loaded.exercise.shown(loaded.exercise.checks_folder(source.hidden))
            raise ExerciseError(f"The checks in {folder} took over {_SECONDS} s to load.") from None
        if not _may_be_spoilt(answer):
            loaded.cache.keep(key, (answer, fingerprint.dependencies(calls.uses)))
        return answer

    def close(self) -> None:
        self._checkers.close()
        if self._reference:
            self._reference.close()


def _may_be_spoilt(answer: object) -> bool:
    return getattr(answer, "maybe_machine_fault", False)
