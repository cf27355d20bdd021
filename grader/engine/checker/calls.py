"""The Checker that a kind of check is handed."""

from collections.abc import Callable
from typing import Any, TypeVar

import msgspec

from grader import errors
from grader.checks.context import CheckContext
from grader.engine.checker.messages import SentContext, Task
from grader.engine.checker.pool import CheckerPool, Source
from grader.engine.fingerprint import FileUse

T = TypeVar("T")

_ERRORS = {
    "CannotCross": errors.ExerciseError,
    **{kind.__name__: kind for kind in (errors.ExerciseError, errors.MachineError)},
}


class CheckerCalls:
    """Collects the files that its tasks use. `on_refusal` is told of those that they may not."""

    def __init__(
        self,
        pool: CheckerPool,
        source: Source,
        context: CheckContext,
        seconds: float,
        on_refusal: Callable[[list[FileUse]], None] = lambda _: None,
    ) -> None:
        self._pool, self._source, self._context = pool, source, context
        self._seconds, self._on_refusal = seconds, on_refusal
        self.uses: set[FileUse] = set()

    def ask(self, task: str, result: type[T], *args: Any) -> T:
        request = Task(task, args, SentContext.of(self._context))
        done = self._pool.do(self._source, request, self._context, self._seconds)
        self.uses.update(done.uses)
        if done.refused:
            self._on_refusal(done.refused)
        if done.error:
            name, message = done.error
            raise _ERRORS.get(name, errors.GraderError)(message)
        return msgspec.convert(done.result, result)
