"""Verifying properties, and collecting the calls that they make."""

from collections.abc import Iterator
from contextlib import ExitStack, closing

from grader.checks import Check
from grader.checks.cases.adding import ask
from grader.checks.kind import Checker
from grader.checks.outcome import LiteralCall
from grader.checks.properties.kind import Properties
from grader.checks.properties.mutating import CHANGES
from grader.checks.properties.replies import ListedProperty, MutationTrial
from grader.checks.registry import kind_named
from grader.engine.grader import Grader
from grader.errors import ExerciseError


def shared_arguments(grader: Grader) -> Iterator[str]:
    """Warn of each property whose result depends on whether the solution changes its argument.

    Such a property passes a wrong answer that empties a list, or fails a right one that sorts it.
    The reference must have passed every check.
    """
    exercise = grader.exercise
    checks = [check for check in grader.checks if _is_property(check)]
    if exercise.settings.keep_arguments or not checks:
        return
    with ExitStack() as stack:
        sources = {(check.kind, check.hidden) for check in checks}
        checkers = {each: stack.enter_context(closing(grader.checker(*each))) for each in sources}
        plain = [_trial(checkers[check.kind, check.hidden], check) for check in checks]
        # Where the reference changes an argument, that is the task, in every property.
        meant_to = _changed_in_cases(grader).union(*(trial.did_change for trial in plain))
        for check, trial in zip(checks, plain, strict=True):
            functions = sorted(trial.could_change - meant_to)
            if not (trial.passed and functions):
                continue
            if change := _failing_change(checkers[check.kind, check.hidden], check, functions):
                [path] = kind_named(check.kind).files(exercise, check.hidden)
                remedy = "Pass a copy, such as `copy.deepcopy(xs)`"
                if not meant_to:
                    remedy += ", or set `keep_arguments: true` in exercise.yaml"
                yield (
                    f"{exercise.shown(path)}, {check.spec.function}: the result depends on whether "
                    f"the solution changes its argument. A right answer that {change} it fails, "
                    f"and a wrong one may pass. {remedy}."
                )


def _is_property(check: Check) -> bool:
    return isinstance(kind_named(check.kind), Properties) and not check.options.criterion


def _failing_change(checker: Checker, check: Check, functions: list[str]) -> str | None:
    """Return a change to these functions' arguments that makes the property fail, if any does.

    There is none for a property that sets out to check that the argument is left alone.
    """
    trials = {change: _trial(checker, check, change, functions) for change in CHANGES}
    if any(trial.objected for trial in trials.values()):
        return None
    return next((change for change, trial in trials.items() if not trial.passed), None)


def _trial(
    checker: Checker, check: Check, change: str = "", functions: list[str] | None = None
) -> MutationTrial:
    listed: ListedProperty = check.spec
    try:
        return checker.ask("run_with_mutation", MutationTrial, listed, change, functions or [])
    except ExerciseError:  # as when a list that the property draws from has been emptied
        return MutationTrial(passed=False, objected=False, could_change=set(), did_change=set())


def _changed_in_cases(grader: Grader) -> set[str]:
    """Return the functions in which the reference changes an argument of some case."""
    assert grader.reference
    with grader.context(grader.reference).session() as session:
        return {
            case.function
            for case in grader.exercise.cases
            if ask(session, case.function, case.args, case.kwargs).changed_argument
        }


def calls_made(grader: Grader, draws: int) -> Iterator[tuple[LiteralCall, str]]:
    """Yield each call that the properties make of the reference, with its text.

    About `draws` new examples are shared among them. A strategy draws a property's arguments, which
    need not be a function's, so the calls are found by running the properties.
    """
    properties = [c for c in grader.checks if c.kind == Properties.name and c.spec.draws]
    for check in properties if grader.exercise.functions else []:
        with closing(grader.checker(check.kind, check.hidden)) as checker:
            share = draws // len(properties)
            yield from checker.ask("calls_made", list[tuple[LiteralCall, str]], check.spec, share)
