"""Finding an exercise's checks. No student takes part, so what a checker says of them is cached."""

from collections import Counter
from contextlib import closing
from dataclasses import replace
from typing import Any, TypeVar

import msgspec

from grader.checks import Check
from grader.checks.registry import KINDS
from grader.engine.checker.calls import CheckerCalls
from grader.engine.checker.pool import CheckerPool, Source
from grader.engine.fingerprint import Dependencies
from grader.engine.loaded import LoadedExercise
from grader.errors import ExerciseError, retry_once
from grader.sandbox.faults import Fault
from grader.storage import digest

T = TypeVar("T")

_SECONDS = 300  # for a checker to load its files, or to draw its examples
_MOST_CHECKS = 1000  # a guess from above, while they are not yet counted


def collect_checks(setting: LoadedExercise) -> list[Check]:
    """Visible checks come first, so that nothing can carry a hidden input into their output."""
    exercise, checks = setting.exercise, list[Check]()
    for hidden in (False, True):
        for kind in KINDS.values():
            if kind.files(exercise, hidden):
                with closing(CollectingChecker(setting, kind.name, hidden)) as checker:
                    checks += _with_full_ids(list(kind.collect(exercise, hidden, checker)))
    return checks


def _with_full_ids(checks: list[Check]) -> list[Check]:
    """Such as `hidden/case/An empty list`. Those that share a name are told apart by content."""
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

    def __init__(self, setting: LoadedExercise, kind: str, hidden: bool) -> None:
        self._setting, self._source = setting, Source(kind, hidden, allowed_files=None)
        self._pool = CheckerPool(setting.sandbox)
        self._reference = setting.shared_reference(_MOST_CHECKS)

    def ask(self, task: str, result: type[T], *args: Any) -> T:
        setting, source = self._setting, self._source
        fingerprint = setting.fingerprint
        authors_code = fingerprint.authors_code(source.hidden)
        key = fingerprint.key("collected", source.kind, source.hidden, authors_code, task, args)
        kept = setting.cache.recall(key, tuple[Any, Dependencies])
        if kept and fingerprint.still_hold(kept[1]):
            return msgspec.convert(kept[0], result)
        setting.warm_up()
        context = setting.context_without_student(self._reference)
        calls = CheckerCalls(self._pool, source, context, _SECONDS)
        try:
            answer = retry_once(lambda: calls.ask(task, result, *args), is_suspect=_is_suspect)
        except Fault:
            folder = setting.exercise.shown(setting.exercise.checks_folder(source.hidden))
            raise ExerciseError(f"The checks in {folder} took over {_SECONDS} s to load.") from None
        if not _is_suspect(answer):
            setting.cache.keep(key, (answer, fingerprint.dependencies(calls.uses)))
        return answer

    def close(self) -> None:
        self._pool.close()
        if self._reference:
            self._reference.close()


def _is_suspect(answer: object) -> bool:
    return getattr(answer, "maybe_machine_fault", False)
