"""The cases that need the author's code: a comparison in compare.py, or a `!build`."""

from collections.abc import Callable
from inspect import signature
from types import CoroutineType, GeneratorType
from typing import Any

from grader.checks.cases.checks import builds
from grader.checks.cases.judging import AnyCase, Comparison, run_case
from grader.checks.context import CheckContext
from grader.checks.outcome import Outcome
from grader.errors import ExerciseError
from grader.exercise import Case, Exercise, layout
from grader.values import wire


class CasesInChecker:
    """The author's files, in a checker. For a hidden case, the hidden compare.py comes first."""

    def __init__(self, exercise: Exercise, hidden: bool) -> None:
        from grader.checks.authors.code import AuthorsCode

        self._authors, self._provided = (
            AuthorsCode(exercise, hidden),
            exercise.folder / layout.PROVIDED,
        )
        paths = [folder / layout.COMPARISONS for folder in layout.checks_folders(exercise, hidden)]
        self._modules = [self._authors.load(path) for path in paths if path.is_file()]

    def try_out(self, context: CheckContext, cases: list[AnyCase]) -> bool:
        """Build each case and try its comparison, so that a broken one fails no student."""
        for case in cases:
            make, raises = self._maker(case), isinstance(case, Case) and case.entry.raises
            make(case.entry.input if isinstance(case, Case) else None)
            expected = None if raises else make(case.entry.expect)
            try:
                if not raises and (comparison := self._comparison(case)):
                    comparison(expected)
            except Exception as error:
                raise self._authors.blame(error) from error
        return True

    def run(self, context: CheckContext, case: AnyCase) -> Outcome:
        if context.children is None:
            return Outcome("passed" if self.try_out(context, [case]) else "failed")
        mirrors = builds(case) or bool(context.student_code.classes)
        return run_case(context, case, self._comparison(case), self._maker(case), mirrors)

    def _maker(self, case: AnyCase) -> Callable[[Any], Any]:
        """Return a function that gives a new copy of one of the case's values."""
        if not builds(case):
            return wire.copy
        from grader.values.building import build

        if not self._provided.is_file():
            raise ExerciseError(f"{case.place}: `!build` needs a provided.py beside exercise.yaml.")
        names = vars(self._authors.load_beside_data(self._provided))

        def make(value: Any) -> Any:
            try:
                return build(wire.copy(value), names)
            except Exception as error:
                problem = f"its `!build` raises {type(error).__name__}: {error}"
                advice = " Use only the names in provided.py." * isinstance(error, NameError)
                raise ExerciseError(f"{case.place}: {problem}.{advice}") from None

        return make

    def _comparison(self, case: AnyCase) -> Comparison | None:
        entry, make = case.entry, self._maker(case)
        if not entry.compare:
            return None
        found = [getattr(module, entry.compare, None) for module in self._modules]
        if not (function := next(filter(callable, found), None)):
            raise ExerciseError(
                f"{case.place}: there is no comparison `{entry.compare}`. Define "
                f"`{entry.compare}(actual, expected)` in compare.py, beside exercise.yaml."
            )
        inputs = case.entry.input if isinstance(case, Case) else {}
        wants_input = "input" in signature(function).parameters
        extra = {"input": make(inputs)} if wants_input else {}

        def accepts(actual: Any) -> Any:
            verdict = function(actual, make(entry.expect), **extra)
            if _would_pass_anything(verdict):
                raise ExerciseError(
                    f"{case.place}: `{entry.compare}` returns a {type(verdict).__name__}, which "
                    "would count as a pass whatever it says. Return True or False. To give a share "
                    "of the points, write the check in rubric.py."
                )
            return verdict

        return accepts


def _would_pass_anything(verdict: object) -> bool:
    """Return whether a comparison gave a message, a share, a pair or code that has not run."""
    if isinstance(verdict, float):
        return verdict not in (0, 1)
    return isinstance(verdict, str | tuple | GeneratorType | CoroutineType) and bool(verdict)
