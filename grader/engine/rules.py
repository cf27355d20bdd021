"""The rules that look across checks. Their `skipped` verdicts are never kept."""

from collections import Counter
from collections.abc import Callable

from msgspec.structs import replace

from grader.checks import Check
from grader.checks.outcome import Outcome
from grader.checks.registry import kind_named
from grader.sandbox import faults

Results = list[tuple[Check, Outcome]]


class TimeoutRule:
    """Skips a function's remaining checks after two timeouts, unless it is seen to finish.

    `finishes_later` says whether a function gets through one of the checks after a given one.
    """

    def __init__(self, finishes_later: Callable[[str, Check], bool]) -> None:
        self.abandoned: frozenset[str] = frozenset()
        self._finishes_later = finishes_later
        self._timeouts: Counter[str] = Counter()
        self._finishing: set[str] = set()

    def apply(self, check: Check, outcome: Outcome) -> Outcome:
        """Take note of the next check's outcome, and return the one that counts."""
        if self.abandoned.intersection(outcome.called):
            return Outcome("skipped", faults.abandoned().message, signature="timeout")
        if outcome.verdict not in faults.ENDS_THE_PROCESS:
            self._finishing.update(outcome.called)
        elif name := outcome.stuck_in:
            self._timeouts[name] += 1
            if self._timeouts[name] == 2 and name not in self._finishing:
                self.abandoned |= set() if self._finishes_later(name, check) else {name}
        return outcome


def constant_functions(results: Results) -> set[str]:
    """Return the functions that gave one value in every case, though the expected ones differ."""
    cases: dict[str, Results] = {}
    for check, outcome in results:
        raised_rightly = outcome.verdict == "passed" and outcome.returned is None
        if check.function and not raised_rightly:
            cases.setdefault(check.function, []).append((check, outcome))
    return {function for function, own in cases.items() if _is_constant(own)}


def _is_constant(cases: Results) -> bool:
    returned = {outcome.returned for _, outcome in cases}
    expected = {check.expected for check, _ in cases}
    fails = any(outcome.failed for _, outcome in cases)
    return len(returned) == 1 and None not in returned and len(expected) > 1 and fails


def skip_vacuous_checks(results: Results) -> Results:
    """Skip the properties of a constant function, since any constant satisfies a symmetry."""
    constant = constant_functions(results)
    message = "Properties are skipped while your function returns the same value for every case."
    skipped = Outcome("skipped", message, signature="constant")

    def is_vacuous(check: Check, outcome: Outcome) -> bool:
        return kind_named(check.kind).is_general and not constant.isdisjoint(outcome.called)

    return [(c, skipped if is_vacuous(c, outcome) else outcome) for c, outcome in results]


def skip_checks_of_stubs(results: Results) -> Results:
    """Skip a check that a stub would pass too, unless the code shows by the others that it works.

    Its source can't tell: a student may have written their answer into the stub's own file.
    """

    def judged(check: Check, outcome: Outcome) -> Outcome:
        if outcome.reason != "like_a_stub":
            return outcome
        of_code = [(c, out) for c, out in results if kind_named(c.kind).judges_code]
        name = check.subject
        own = [(c, out) for c, out in of_code if name and name in (c.function, *out.called)]
        if not any(out.failed for _, out in own or of_code):
            return outcome
        subject = f"`{name}`" if name else "your code"
        message = f"This counts once {subject} passes its other checks."
        return Outcome("skipped", message, signature="stub")

    return [(check, judged(check, outcome)) for check, outcome in results]


def skip_incomplete_questions(results: Results) -> Results:
    """Skip each `all_or_nothing` check, unless all of its question passes but for extra credit."""
    failing = {
        check.options.question: check
        for check, outcome in results[::-1]
        if outcome.failed and not check.options.extra
    }

    def judged(check: Check, outcome: Outcome) -> Outcome:
        if not check.options.all_or_nothing:
            return outcome
        other = failing.get(check.options.question)
        if not (other and outcome.verdict == "passed"):
            return replace(outcome, share=0)
        message = f'This passes, but its points are all or nothing, and "{other.name}" does not.'
        return Outcome("skipped", message, signature="incomplete")

    return [(check, judged(check, outcome)) for check, outcome in results]
