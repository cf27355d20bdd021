"""Cases: one call, and the value or the exception that it should give."""

from collections.abc import Callable
from functools import partial
from inspect import signature
from typing import Any

from msgspec.structs import replace

from grader.checks.authors_code import AuthorsCode, cpu_alarm
from grader.checks.evidence import call_text, failure, passed, students_error
from grader.checks.model import Check, CheckContext, Options, Outcome
from grader.course import Case, Exercise
from grader.errors import ExerciseError
from grader.report.model import Marked, Step
from grader.sandbox.channel import Fault
from grader.sandbox.objects.proxy import link_of
from grader.sandbox.session import Session
from grader.storage import digest
from grader.values import wire
from grader.values.compare import difference, fingerprint, mark, show

Comparison = Callable[..., Any]


def case_check(exercise: Exercise, case: Case, authors: AuthorsCode) -> Check:
    entry = case.entry
    expected = entry.raises or wire.flatten(entry.expect)
    rules = (
        entry.raises,
        entry.tolerance,
        entry.any_order,
        entry.compare and (entry.compare, authors.key),
    )
    key = digest(case.function, wire.flatten([case.args, case.kwargs]), expected, rules)
    comparison = _comparison(exercise, case, authors) if entry.compare else None
    run = partial(_run, case, comparison)
    options = Options(entry.points, entry.hint)
    wanted = entry.raises or fingerprint(entry.expect)
    return Check(entry.name, "case", case.hidden, key, run, options, case.function, wanted)


def _comparison(exercise: Exercise, case: Case, authors: AuthorsCode) -> Comparison:
    name = str(case.entry.compare)
    paths = (exercise.checks_folder(hidden) / "compare.py" for hidden in {case.hidden, False})
    found = (getattr(authors.load(path), name, None) for path in paths if path.is_file())
    if not (function := next(filter(callable, found), None)):
        remedy = f"Define `{name}(actual, expected)` in compare.py, beside exercise.yaml."
        raise ExerciseError(f"{case.place}: there is no comparison `{name}`. {remedy}")
    wants_input = "input" in signature(function).parameters

    def compare(actual: Any) -> Any:
        extra = {"input": _copy(case.entry.input)} if wants_input else {}
        return function(actual, _copy(case.entry.expect), **extra)

    try:  # so that a broken comparison is the author's error, and not every student's failure
        compare(_copy(case.entry.expect))
    except Exception as error:
        raise authors.blame(error) from error
    return compare


def _copy(value: Any) -> Any:
    return wire.revive(wire.flatten(value))


def _run(case: Case, comparison: Comparison | None, bench: CheckContext) -> Outcome:
    with bench.session() as session:
        try:
            try:
                actual = session.look_up(case.function)(*_copy(case.args), **_copy(case.kwargs))
            except (Exception, SystemExit) as error:
                if not (link_of(error) and _is_a(error, case.entry.raises)):
                    raise
                return passed(session)
            outcome = _judge(case, comparison, bench, session, actual)
            return replace(outcome, returned=fingerprint(actual))
        except (Exception, SystemExit, Fault) as error:
            expected = Marked(_expectation(case))
            if blamed := students_error(bench, session, error, expected=expected):
                return blamed
            raise


def _judge(
    case: Case, comparison: Comparison | None, bench: CheckContext, session: Session, actual: Any
) -> Outcome:
    entry = case.entry

    def failed(message: str, path: tuple[Any, ...] | None = None) -> Outcome:
        shown = Marked(_expectation(case)), Marked(show(actual, 400))
        expected, got = shown if path is None else mark(entry.expect, actual, path)
        steps = [Step(call_text(session.calls[0]))]
        how = "changed" if message.startswith("Your function changed") else fingerprint(actual)
        return failure(session, "failed", message, how, steps=steps, expected=expected, actual=got)

    if entry.raises:
        return failed(f"Your function should raise {entry.raises} here, but it returned a value.")
    if actual is None and entry.expect is not None and not comparison:
        return failed("Your function returned None. Is a `return` missing?")
    if comparison:
        try:
            with cpu_alarm(session):
                accepted = comparison(actual)
        except Exception as error:
            return failed(f"The exercise's comparison did not accept your result: {error}")
        if not accepted:
            return failed("The exercise's comparison did not accept your result.")
    elif found := difference(entry.expect, actual, entry.tolerance, bool(entry.any_order)):
        return failed(str(found), found.path)
    if session.changed_argument and bench.exercise.settings.keep_arguments:
        return failed("Your function changed its argument. Work on a copy.")
    return passed(session)


def _expectation(case: Case) -> str:
    return f"raises {case.entry.raises}" if case.entry.raises else show(case.entry.expect, 400)


def _is_a(error: BaseException, name: str | None) -> bool:
    """By name, since the class may be the student's own."""
    names = {kind.__name__ for kind in type(error).__mro__}
    return name is not None and name.rpartition(".")[2] in names
