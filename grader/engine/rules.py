"""The two rules that look across checks. Their `skipped` verdicts are never cached."""

from collections import Counter

from grader.checks.model import Check, Outcome

Results = list[tuple[Check, Outcome]]


class TimeoutRule:
    """After two timeouts and no pass, a function's remaining checks are skipped."""

    def __init__(self, abandoned: set[str]) -> None:
        self._abandoned = abandoned
        self._timeouts: Counter[str] = Counter()
        self._passed: set[str] = set()

    def apply(self, outcome: Outcome) -> Outcome:
        if self._abandoned.intersection(outcome.called):
            message = "Checks were skipped after your code ran out of time twice."
            return Outcome("skipped", message, mark="timeout")
        if outcome.verdict == "passed":
            self._passed.update(outcome.called)
        elif name := outcome.stuck_in:
            self._timeouts[name] += 1
            if self._timeouts[name] >= 2 and name not in self._passed:
                self._abandoned.add(name)
        return outcome


def constant_functions(results: Results) -> set[str]:
    """Those that gave one value in every case, although the expected values differ."""
    cases: dict[str, Results] = {}
    for check, outcome in results:
        raised_rightly = outcome.verdict == "passed" and outcome.returned is None
        if check.function and not raised_rightly:
            cases.setdefault(check.function, []).append((check, outcome))
    return {
        function
        for function, own in cases.items()
        if len({outcome.returned for _, outcome in own}) == 1 and own[0][1].returned
        if len({check.expected for check, _ in own}) > 1
        if any(outcome.verdict != "passed" for _, outcome in own)
    }


def skip_vacuous_properties(results: Results) -> Results:
    """Any constant satisfies a symmetry, so a constant earns nothing from properties."""
    constant = constant_functions(results)
    message = "Properties are skipped while your function returns the same value for every case."
    skipped = Outcome("skipped", message, mark="constant")
    return [
        (check, skipped if check.kind == "property" and constant & {*outcome.called} else outcome)
        for check, outcome in results
    ]
