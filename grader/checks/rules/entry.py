"""The items of cases.yaml that have a `rule`."""

from collections.abc import Iterator

from msgspec import Struct

from grader.checks.rules.words import conflict, function_problem, word_problems
from grader.exercise import Exercise, Function, SubjectCase, SubjectEntry, several


class Rule(Struct, frozen=True):
    """What some code must use, and must not."""

    function: Function | None = None  # with none, it is about all the code that grading runs
    require: str | tuple[str, ...] = ()
    forbid: str | tuple[str, ...] = ()

    @property
    def required(self) -> list[str]:
        return list(several(self.require))

    @property
    def forbidden(self) -> list[str]:
        """The forbidden words. Beside a required comprehension, `for` means only the statement."""
        words = several(self.forbid)
        if not any(
            "comprehension" in word or word == "generator expression" for word in self.required
        ):
            return list(words)
        narrower = {"for": ["for statement"], "loop": ["for statement", "while"]}
        return [each for word in words for each in narrower.get(word, [word])]


class RuleEntry(SubjectEntry, frozen=True, kw_only=True):
    """An item of cases.yaml that has a `rule`."""

    text_keys = ("rule",)

    rule: Rule

    def problem(self) -> str | None:
        rule = self.rule
        if not (rule.required or rule.forbidden):
            return (
                "this rule asks for nothing. Give it `require` or `forbid`, with a list of words."
            )
        return conflict(rule.required, rule.forbidden, "this rule")

    def misfit(self, exercise: Exercise) -> str | None:
        rule = self.rule
        problems = [
            rule.function and function_problem(exercise, rule.function),
            conflict(rule.required, several(exercise.settings.forbid), "exercise.yaml"),
            *word_problems(exercise, "require", rule.required, rule.function),
            *word_problems(exercise, "forbid", rule.forbidden, rule.function),
        ]
        return " ".join(filter(None, problems)) or None


def rule_cases(exercise: Exercise, hidden: bool) -> Iterator[RuleEntry]:
    """Yield the visible or the hidden rules."""
    cases: list[SubjectCase] = [case for case in exercise.subject_cases if case.hidden == hidden]
    return (case.entry for case in cases if isinstance(case.entry, RuleEntry))
