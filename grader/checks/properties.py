"""Properties and rubric items: an author's functions that take `solution`."""

import inspect
import random
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import cached_property, partial
from pathlib import Path
from time import monotonic
from typing import Any, cast

from msgspec.structs import replace

from grader.checks.authors_code import AuthorsCode
from grader.checks.model import Check, CheckContext, Options, Outcome
from grader.checks.trial import PropertyRun, Rejected
from grader.course import Exercise
from grader.errors import ExerciseError, GradeError
from grader.report.model import Detail, Kind
from grader.sandbox.channel import Turn
from grader.sandbox.transcripts import Transcripts
from grader.storage import cached, digest, keep, recall
from grader.text import count, printable
from grader.values import wire

SHRINK_SECONDS = 2
_FIXTURES = "solution", "reference", "files"


def python_checks(exercise: Exercise, hidden: bool, authors: AuthorsCode) -> Iterator[Check]:
    files: dict[Kind, str] = {"property": "properties.py", "rubric": "rubric.py"}
    for kind, filename in files.items():
        if (path := exercise.checks_folder(hidden) / filename).is_file():
            for item in read_properties(exercise, path, authors):
                yield Check(item.title, kind, hidden, item.key, item.run, item.options)


def read_properties(exercise: Exercise, path: Path, authors: AuthorsCode) -> list["Property"]:
    with _steady(authors):
        module = authors.load(path)
    found = []
    for name, value in vars(module).items():
        if getattr(value, "__module__", None) != module.__name__:
            continue
        if isinstance(value, type) and hasattr(value, "setup_state") and value.setup_state().rules:
            found.append(Property(exercise, path, name, _machine_test(value), authors))
        elif name.startswith("test_") and inspect.isfunction(value):
            found.append(Property(exercise, path, name, value, authors))
    return found


class Property:
    def __init__(
        self, exercise: Exercise, path: Path, name: str, test: Any, authors: AuthorsCode
    ) -> None:
        self.test, self._authors, self._is_rubric = test, authors, path.stem == "rubric"
        self.place = f"{exercise.shown(path)}, {name}"
        words = name.removeprefix("test_").replace("_", " ").capitalize()
        self.title = " ".join((inspect.getdoc(test) or words).split("\n\n")[0].split())
        self.draws = hasattr(test, "hypothesis")
        self.body = test.hypothesis.inner_test if self.draws else test
        self.options: Options = getattr(test, "grade_options", Options())
        self.key = digest(self.place, authors.key, self._library_version())
        self.fixtures = list(inspect.signature(test).parameters)
        self._examples: list[list[bytes] | None] = []
        self._passes_key = digest("pass", self.key, exercise.settings, sys.version)
        if unknown := [name for name in self.fixtures if name not in _FIXTURES]:
            raise ExerciseError(
                f"{self.place}: nothing supplies `{unknown[0]}`. Draw it with @given({unknown[0]}"
                "=...), or use `solution`, `reference` or `files`."
            )
        if "reference" in self.fixtures and not exercise.reference:
            raise ExerciseError(
                f"{self.place} takes `reference`. Add solutions/{exercise.name}/reference.py."
            )
        if "reference" in self.fixtures and path.parent == exercise.folder:
            raise ExerciseError(f"{self.place} takes `reference`. Move it to hidden_tests/.")
        if inspect.iscoroutinefunction(self.body) or inspect.isgeneratorfunction(self.body):
            raise ExerciseError(f"{self.place} would never run. Remove its `async` or `yield`.")

    def run(self, bench: CheckContext) -> Outcome:
        if self.options.criterion:
            return self._judge_writing(bench, self.options.criterion)
        examples = self.examples(bench) if self.draws else [b'[["dict"]]']
        # With `files` a property knows more than the child tells it, and `verify` wants it run.
        repeatable = self.draws and "files" not in self.fixtures and not bench.verifying
        if repeatable and self._passes and not bench.abandoned:
            with bench.session() as session:
                if earlier := session.follow(self._passes):
                    return cast(Outcome, earlier)
        with self.trial(bench) as trial:
            turns = trial.session.turns = [] if repeatable else None
            if examples is None:
                self._search(trial, shrink=False)
            else:
                self._replay(trial, examples)
            outcome = trial.outcome()
        if turns and outcome.verdict == "passed":
            self._passes.add(turns, outcome)
            keep(self._passes_key, (turns, outcome))
        wrong = outcome.verdict in ("failed", "error") and outcome.detail
        if wrong and bench.shrink and self.draws:
            return self._shrunk(bench, outcome, trial.size)
        return outcome

    def _shrunk(self, bench: CheckContext, outcome: Outcome, size: int) -> Outcome:
        """The same verdict, told by a smaller example if one is found."""
        with self.trial(bench) as trial, suppress(GradeError):
            self._search(trial, shrink=True)
        if trial.worst and trial.worst.verdict == outcome.verdict and trial.size <= size:
            return replace(outcome, message=trial.worst.message, detail=trial.worst.detail)
        return outcome

    def examples(self, bench: CheckContext) -> list[bytes] | None:
        """Drawn once, and kept for every submission. None where the test has to run live."""
        if not self._examples:
            key = digest(self.key, bench.exercise.provided, sys.version_info[:2])
            self._examples = cached(key, list[list[bytes] | None], lambda: [self._draw(bench)])
        return self._examples[0]

    @contextmanager
    def trial(self, bench: CheckContext) -> Iterator[PropertyRun]:
        state = random.getstate()
        random.seed(0)
        try:
            with PropertyRun(
                bench, self._authors, self.body, self.fixtures, self._is_rubric
            ) as trial:
                yield trial
        finally:
            random.setstate(state)

    @cached_property
    def _passes(self) -> Transcripts:
        """It starts with the last run's, since a student grades much the same file many times."""
        passes = Transcripts()
        if latest := recall(self._passes_key, tuple[list[Turn], Outcome]):
            passes.add(*latest)
        return passes

    @cached_property
    def _assumes(self) -> bool:
        return self._authors.mentions("assume", "reject")

    def _draw(self, bench: CheckContext) -> list[bytes] | None:
        from grader.checks import drawing

        if self._authors.mentions("target") and "target" in self.body.__code__.co_names:
            return None
        # `assume` steers the draw, so the real body has to run: against the reference if there is
        # one, or else as far as its first call. Never against the student at hand.
        with self.trial(bench.reference or bench) as trial:
            trial.stop_at_first_call(bench.reference is None)

            def steer(drawn: dict[str, Any]) -> None:
                if self._assumes:
                    trial.attempt(drawn)

            drawn = self._authors.drawn
            if (recipe := self.key if self._assumes else drawing.recipe(self.test)) not in drawn:
                try:
                    drawn[recipe] = drawing.record(self.test, self.fixtures, _rejecting(steer))
                except Exception as error:
                    raise self._broken(error) from error
            return drawn[recipe]

    def _replay(self, trial: PropertyRun, examples: list[bytes]) -> None:
        def replay() -> None:
            for example in examples:
                with suppress(Rejected):
                    if not trial.attempt(wire.revive(wire.unpack(example)[0])):
                        return

        if self.draws and self._needs_context:
            from grader.checks import drawing

            drawing.in_context(replay)
        else:
            with nullcontext() if self.draws else _steady(self._authors):
                replay()

    @cached_property
    def _needs_context(self) -> bool:
        return self._assumes or self._authors.mentions("note", "event")

    def _search(self, trial: PropertyRun, shrink: bool) -> None:
        from hypothesis.errors import Unsatisfiable

        from grader.checks import drawing

        deadline = monotonic() + SHRINK_SECONDS

        def body(drawn: dict[str, Any]) -> None:
            if shrink and monotonic() > deadline:
                raise drawing.Stop
            if not trial.attempt(drawn):
                raise AssertionError if shrink and not trial.session.fault else drawing.Stop

        try:
            drawing.drive(self.test, self.fixtures, _rejecting(body), shrink)
        except Exception as error:
            if not (trial.worst or isinstance(error, Unsatisfiable)):
                raise self._broken(error) from error

    def _judge_writing(self, bench: CheckContext, criterion: str) -> Outcome:
        worth = count(self.options.points, "point")
        pending = Outcome("pending", f'"{self.title}" ({worth}) is left to a person.')
        if not (bench.judge and bench.judge.trusted_with(criterion)):
            return pending
        with self.trial(bench) as trial:
            if not trial.attempt({}):
                return trial.outcome()
        meets, critique = bench.judge.rule(criterion, str(trial.result or ""))
        if meets is None:
            return pending
        return Outcome("passed" if meets else "failed", printable(critique, 400), Detail())

    def _broken(self, error: Exception) -> GradeError:
        if isinstance(error, GradeError):
            return error
        return ExerciseError(f"{self.place}: its examples can't be drawn: {error!r}")

    def _library_version(self) -> str:
        return str(getattr(sys.modules.get("hypothesis"), "__version__", "")) if self.draws else ""


def _rejecting(body: Callable[[dict[str, Any]], None]) -> Callable[[dict[str, Any]], None]:
    """Tell Hypothesis of the examples that the body rejected."""
    from hypothesis import reject

    def run(drawn: dict[str, Any]) -> None:
        try:
            body(drawn)
        except Rejected:
            reject()

    return run


def _steady(authors: AuthorsCode) -> AbstractContextManager[None]:
    if not authors.mentions("hypothesis"):
        return nullcontext()
    from grader.checks import drawing

    return drawing.steady()


def _machine_test(machine: Any) -> Callable[..., None]:
    """A stateful test, whose class takes `solution` when it is made."""
    from hypothesis.stateful import run_state_machine_as_test

    def test(**fixtures: Any) -> None:
        make: Any = partial(machine, **fixtures)
        run_state_machine_as_test(make, settings=machine.TestCase.settings)

    test.__signature__ = inspect.signature(machine)  # type: ignore[attr-defined]
    test.__doc__ = vars(machine).get("__doc__") or machine.__name__
    vars(test)["grade_options"] = getattr(machine, "grade_options", Options())
    return test
