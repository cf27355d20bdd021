"""An author's properties.py or rubric.py, in a checker. Its public methods are tasks."""

import inspect
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import process_time
from typing import Any

from grader.checks import options_of
from grader.checks.authors import no_effect
from grader.checks.authors.code import AuthorsCode
from grader.checks.context import CheckContext
from grader.checks.evidence import call_text, literal_call
from grader.checks.outcome import Exhibit, LiteralCall, Outcome
from grader.checks.properties.examples import decode_example, encode_example
from grader.checks.properties.exhibits import Exhibitor, lost_answer, why_unreadable, works_in
from grader.checks.properties.mutating import ArgumentMutator
from grader.checks.properties.replies import ListedProperty, MutationTrial, Writing
from grader.checks.properties.run import Drawn, Property, PropertyRun, Rejected
from grader.errors import ExerciseError, GradeError, NotRun
from grader.exercise import Exercise, layout
from grader.exercise.copies import is_handed_out
from grader.exercise.scripts import PROGRAM_FIXTURES
from grader.values import wire

SHRINK_SECONDS = 2  # of CPU time on either side, so that a busy machine finds the same example
_FIXTURES = "solution", "reference", "files", "answer", "figures", *PROGRAM_FIXTURES


class PropertyFile:
    """A loaded properties.py or rubric.py. The engine calls its public methods by name."""

    def __init__(self, exercise: Exercise, hidden: bool, path: Path) -> None:
        self._exercise, self._hidden, self._path = exercise, hidden, path
        self._authors = AuthorsCode(exercise, hidden)
        module = self._authors.load(path)
        self._properties: dict[str, Property] = {}
        for name, value in vars(module).items():
            if getattr(value, "__module__", None) != module.__name__:
                continue
            if _is_state_machine(value):
                self._properties[name] = self._read(name, _machine_test(value))
            elif name.startswith("test_") and inspect.isfunction(value):
                self._properties[name] = self._read(name, value)
        if not is_handed_out(exercise):
            shown = exercise.shown(path)
            no_effect.refuse_lost_checks(module, self._properties, shown)
            no_effect.refuse_pytest_habits(module, shown)
            checks = [vars(module)[name] for name in self._properties]
            no_effect.refuse_unused_options(module, checks, shown)

    def listing(self, context: CheckContext) -> list[ListedProperty]:
        """List the file's properties with their examples, which are drawn once for all students."""
        drawn: dict[Hashable, list[bytes] | None] = {}
        return [
            ListedProperty(
                function=name,
                title=_title(name, found.test),
                options=options_of(found.test),
                draws=found.draws,
                examples=self._examples(found, drawn) if found.draws else None,
            )
            for name, found in self._properties.items()
        ]

    def replay(self, context: CheckContext, listed: ListedProperty) -> list[Outcome]:
        """Run the listed examples. Return one outcome, or none if the body steers the draw."""
        from grader.checks.authors.hypothesis_adapter import replaying

        found = self._properties[listed.function]
        with PropertyRun(context, self._authors, found) as run, replaying(found.test) as targeted:
            for example in listed.examples or []:
                try:
                    if not run.attempt(decode_example(example)):
                        break
                except Rejected:
                    return []
                if targeted():
                    return []
            return [run.outcome()]

    def run(self, context: CheckContext, name: str) -> Outcome:
        """Run a property once or, if it has @given, with Hypothesis drawing as it goes."""
        found = self._properties[name]
        with PropertyRun(context, self._authors, found) as run:
            if found.draws:
                self._search(found, run, shrink=False)
            else:
                with suppress(Rejected):
                    run.attempt({})
            return run.outcome()

    def shrink(self, context: CheckContext, name: str) -> Outcome:
        """Return the smallest failure that Hypothesis finds in a limited time."""
        found = self._properties[name]
        context = replace(
            context, student_code=replace(context.student_code, check_seconds=SHRINK_SECONDS)
        )
        with PropertyRun(context, self._authors, found) as run:
            with suppress(ExerciseError, NotRun):
                self._search(found, run, shrink=True)
            return run.smallest_failure or Outcome("passed")

    def writing(self, context: CheckContext, name: str) -> Writing:
        """Run a rubric item that has a criterion, and return the work that is to be judged."""
        student_code = context.student_code  # to draw a cell's figure may take as long as a cell
        seconds = max(student_code.seconds, student_code.statement_seconds)
        student_code = replace(
            student_code, seconds=seconds, check_seconds=student_code.load_seconds
        )
        context = replace(context, student_code=student_code)
        with PropertyRun(context, self._authors, self._properties[name]) as run:
            if not run.attempt({}):
                lost = run.missing_file
                return _nothing_to_read(lost) if lost else Writing(failure=run.outcome())
            if context.children is None:  # it was only rehearsed
                return Writing()
            works, session = works_in(run.result), run.session
            text = "\n\n".join(map(str, works))
            if lost := why_unreadable(context, text):
                return _nothing_to_read(lost)
            exhibits = Exhibitor(context, session).exhibits(works)
            return Writing(
                text=text,
                exhibits=exhibits,
                lost=lost_answer(works),
                maybe_machine_fault=bool(session.fault and session.fault.maybe_machine_fault),
            )

    def calls_made(
        self, context: CheckContext, listed: ListedProperty, new_examples: int
    ) -> list[tuple[LiteralCall, str]]:
        """Return the property's calls that a case could make, on listed and on new examples."""
        from hypothesis import seed

        from grader.checks.authors.hypothesis_adapter import drive, replaying

        found, calls, tried = self._properties[listed.function], {}, 0
        with PropertyRun(context, self._authors, found) as run:

            def note(drawn: Drawn) -> None:
                nonlocal tried
                tried += 1
                with suppress(Rejected):
                    run.attempt(drawn)
                    for call in run.session.calls:
                        if literal := literal_call(context, call):
                            calls[literal] = call_text(call)
                if run.session.fault:
                    run.session.restart()

            for example in listed.examples or []:
                with replaying(found.test):
                    note(decode_example(example))
            tried = 0
            for number in range(10):
                if tried < new_examples:
                    drive(seed(number)(found.test), found.fixtures, note)
        return list(calls.items())

    def run_with_mutation(
        self, context: CheckContext, listed: ListedProperty, change: str, functions: list[str]
    ) -> MutationTrial:
        """Run the property while these functions make this change to their arguments."""
        name, mutator = listed.function, ArgumentMutator(change, functions)
        self._properties[name] = mutator.watching(self._properties[name])
        context = mutator.context(context)
        replayed = self.replay(context, listed) if listed.examples is not None else []
        [outcome] = replayed or [self.run(context, name)]
        return mutator.trial(passed=not outcome.failed)

    def _read(self, name: str, test: Any) -> Property:
        exercise, draws = self._exercise, hasattr(test, "hypothesis")
        found = Property(
            file=str(self._path),
            place=f"{exercise.shown(self._path)}, {name}",
            test=test,
            body=test.hypothesis.inner_test if draws else test,
            draws=draws,
            fixtures=list(inspect.signature(test).parameters),
            is_rubric=self._path.name == layout.RUBRIC,
        )
        for fixture in found.fixtures:
            if fixture not in _FIXTURES:
                raise ExerciseError(
                    f"{found.place}: nothing supplies `{fixture}`. Draw it with "
                    f"@given({fixture}=...), or use `solution`, `reference`, `program` or `files`."
                )
        if found.takes_reference and not exercise.reference:
            wanted = f"solutions/{exercise.name}/reference.py"
            raise ExerciseError(f"{found.place} takes `reference`. Add {wanted}.")
        if found.takes_reference and not self._hidden:
            raise ExerciseError(f"{found.place} takes `reference`. Move it to hidden_tests/.")
        if inspect.iscoroutinefunction(found.body) or inspect.isgeneratorfunction(found.body):
            raise ExerciseError(f"{found.place} would never run. Remove its `async` or `yield`.")
        if draws and options_of(test).criterion:
            raise ExerciseError(f"{found.place} has a `criterion`, so it runs once. Remove @given.")
        return found

    def _examples(
        self, found: Property, drawn: dict[Hashable, list[bytes] | None]
    ) -> list[bytes] | None:
        from grader.checks.authors.hypothesis_adapter import recipe

        if (key := recipe(found.test)) not in drawn:
            drawn[key] = _draw(found)
        return drawn[key]

    def _search(self, found: Property, run: PropertyRun, shrink: bool) -> None:
        from hypothesis import reject
        from hypothesis.errors import Unsatisfiable

        from grader.checks.authors.hypothesis_adapter import Stop, drive

        deadline = process_time() + SHRINK_SECONDS

        def body(drawn: Drawn) -> None:
            if shrink and process_time() + run.session.seconds_off_the_clock > deadline:
                raise Stop
            try:
                if not run.attempt(drawn):
                    raise AssertionError if shrink and not run.session.fault else Stop
            except Rejected:
                reject()

        try:
            drive(found.test, found.fixtures, body, shrink)
        except GradeError:
            raise
        except Exception as error:
            if not (run.smallest_failure or isinstance(error, Unsatisfiable)):
                raise _undrawable(found, error) from error


def _nothing_to_read(why: str) -> Writing:
    return Writing(exhibits=[Exhibit("text", f"({why})")], lost=why)


def _draw(found: Property) -> list[bytes] | None:
    """Draw a property's examples, smallest first. Return None if some are not plain data."""
    from grader.checks.authors.hypothesis_adapter import Stop, drive

    examples: list[bytes] = []
    replayable = True

    def keep(drawn: Drawn) -> None:
        nonlocal replayable
        try:
            examples.append(encode_example(drawn))
            decode_example(examples[-1])
        except wire.WireError:
            replayable = False
            raise Stop from None

    try:
        drive(found.test, found.fixtures, keep)
    except Exception as error:
        raise _undrawable(found, error) from error
    return sorted(examples, key=len) if replayable else None


def _undrawable(found: Property, error: Exception) -> ExerciseError:
    return ExerciseError(f"{found.place}: its examples can't be drawn: {error!r}")


def _title(name: str, test: Any) -> str:
    text = inspect.getdoc(test) or name.removeprefix("test_").replace("_", " ").capitalize()
    return " ".join(text.split("\n\n")[0].split())


def _is_state_machine(value: Any) -> bool:
    is_machine = isinstance(value, type) and hasattr(value, "setup_state")
    return is_machine and bool(value.setup_state().rules)


def _machine_test(machine: Any) -> Callable[..., None]:
    """Return a test that runs a state machine, whose class takes `solution` when it is made."""
    from hypothesis.stateful import run_state_machine_as_test

    def test(**fixtures: Any) -> None:
        make: Any = partial(machine, **fixtures)
        run_state_machine_as_test(make, settings=machine.TestCase.settings)

    test.__signature__ = inspect.signature(machine)  # type: ignore[attr-defined]
    test.__doc__ = vars(machine).get("__doc__") or machine.__name__
    vars(test)["grade_options"] = options_of(machine)
    return test
