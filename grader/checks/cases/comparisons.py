"""The author's own comparisons, which cases name with `compare`."""

from inspect import signature

from grader.checks.cases.judging import AnyCase, Comparison, run_case
from grader.checks.context import CheckContext
from grader.checks.outcome import Outcome
from grader.errors import ExerciseError
from grader.exercise import Case, Exercise, layout
from grader.values import wire


class Comparisons:
    """The author's compare.py, in a checker. For a hidden case, the hidden one comes first."""

    def __init__(self, exercise: Exercise, hidden: bool) -> None:
        from grader.checks.authors.code import AuthorsCode

        self._authors = AuthorsCode(exercise, hidden)
        paths = [folder / layout.COMPARISONS for folder in layout.checks_folders(exercise, hidden)]
        self._modules = [self._authors.load(path) for path in paths if path.is_file()]

    def try_out(self, context: CheckContext, cases: list[AnyCase]) -> bool:
        """Try each comparison on its expected value, so that a broken one fails no student."""
        for case in cases:
            try:
                if not (isinstance(case, Case) and case.entry.raises):
                    self._comparison(case)(wire.copy(case.entry.expect))
            except Exception as error:
                raise self._authors.blame(error) from error
        return True

    def run(self, context: CheckContext, case: AnyCase) -> Outcome:
        if context.children is None:
            return Outcome("passed" if self.try_out(context, [case]) else "failed")
        return run_case(context, case, self._comparison(case))

    def _comparison(self, case: AnyCase) -> Comparison:
        entry = case.entry
        found = [getattr(module, str(entry.compare), None) for module in self._modules]
        if not (function := next(filter(callable, found), None)):
            raise ExerciseError(
                f"{case.place}: there is no comparison `{entry.compare}`. Define "
                f"`{entry.compare}(actual, expected)` in compare.py, beside exercise.yaml."
            )
        inputs = case.entry.input if isinstance(case, Case) else {}
        wants_input = "input" in signature(function).parameters
        extra = {"input": wire.copy(inputs)} if wants_input else {}
        return lambda actual: function(actual, wire.copy(entry.expect), **extra)
