"""`rule` cases as checks."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from grader.checks import Check, entry_options
from grader.checks.context import CheckContext, code_at, place
from grader.checks.kind import Checker, CheckKind, CheckTools
from grader.checks.outcome import Detail, Frame, Outcome
from grader.checks.rules.entry import Rule, RuleEntry, rule_cases
from grader.checks.rules.entry_points import entry_points, given_modules
from grader.checks.rules.recursion import call_that_never_recurses, plain_calls
from grader.checks.rules.words import word_problems
from grader.errors import NotRun
from grader.exercise import Exercise, layout, several
from grader.exercise.modules import python_stubs
from grader.sandbox.children import Children
from grader.sandbox.faults import Fault
from grader.sandbox.loading import PREPARING_SECONDS
from grader.sandbox.operations.rules import CONSTRUCTS, RECURSION, ReadRule, RuleReading
from grader.sandbox.session import Session
from grader.sandbox.student_code import StudentCode
from grader.storage import digest
from grader.text import printable
from grader.values import wire

_MOST_LINES = 5
_READING_MB = 2048  # the syntax of the largest file that can be handed in
_IN_PROSE = {RECURSION: "recursion", "import": "anything imported", "loop": "a loop"}


class Rules(CheckKind):
    """What the student's source must use, and must not. It also checks the words of `forbid`."""

    name = "rule"
    heading = "Rules"
    entry_type = RuleEntry

    def files(self, exercise: Exercise, hidden: bool) -> list[Path]:
        has_any = any(rule_cases(exercise, hidden))
        return [exercise.checks_folder(hidden) / layout.CASES] if has_any else []

    def setting_problems(self, exercise: Exercise) -> Iterator[str]:
        return word_problems(exercise, "forbid", several(exercise.settings.forbid))

    def prepare(self, exercise: Exercise, problems: list[str]) -> Exercise:
        return replace(
            exercise, entry_points=entry_points(exercise), given_modules=given_modules(exercise)
        )

    def collect(self, exercise: Exercise, hidden: bool, checker: Checker) -> Iterator[Check]:
        stubs = sorted(python_stubs(exercise).items())
        for entry in rule_cases(exercise, hidden):
            rule = entry.rule
            calls = (
                plain_calls(exercise, rule.function, hidden) if RECURSION in rule.required else []
            )
            inputs = [(wire.flatten([c.args, c.kwargs]), c.entry.raises) for c in calls]
            yield Check(
                id=entry.name,
                name=entry.name,
                kind=self.name,
                hidden=hidden,
                options=entry_options(entry),
                spec=rule,
                content=digest(rule.function, rule.required, rule.forbidden, stubs, inputs),
                runs_authors_code=False,
                subject=rule.function,
                why=entry.why.strip() or None,
            )

    def run(self, check: Check, tools: CheckTools) -> Outcome:
        context, rule = tools.context, check.spec
        if context.children is None:
            return Outcome("passed")  # it uses no file, so there is nothing to rehearse
        reading = _read(rule, tools)
        subject = f"`{rule.function}`" if rule.function else "Your code"
        if reading.progress == "undefined":
            message = f"Your file doesn't define {rule.function}."
            return Outcome("error", message, signature="undefined")
        if reading.progress == "blank":
            return Outcome("failed", f"{subject} isn't written yet.", signature="blank")
        if reading.forbidden_uses or reading.missing:
            return _broken(context, subject, reading)
        if reading.recursive and (call := call_that_never_recurses(context, check, reading)):
            message = f"{subject} must use recursion, but {call} never reaches the recursive call."
            frames = [_frame(context, file, line) for file, line, _ in reading.recursive[:1]]
            return Outcome(
                "failed", message, Detail(traceback=frames, only_cites=True), signature="unreached"
            )
        return Outcome(
            "passed", reason="like_a_stub" if reading.progress == "like_a_stub" else None
        )


def _read(rule: Rule, tools: CheckTools) -> RuleReading:
    """Have a child read the source. It has the student's Python, and none of their code to run."""
    exercise, code = tools.context.exercise, tools.context.student_code
    request = ReadRule(
        main=code.filename,
        sources={name: text for name, text in code.sources.items() if name not in code.given_files},
        stubs=python_stubs(exercise),
        provided=code.provided,
        is_notebook=code.is_notebook,
        entry_points=list(code.entry_points),
        function=rule.function,
        require=rule.required,
        forbid=rule.forbidden,
    )
    nothing = StudentCode(
        module=code.module,
        files={code.filename: b""},
        seconds=PREPARING_SECONDS,
        check_seconds=PREPARING_SECONDS,
        memory_mb=_READING_MB,
        is_script=True,
    )
    with Session(Children(tools.launcher, nothing), nothing) as session:
        try:
            return session.perform(request)
        except (Fault, RecursionError) as error:
            raise NotRun("This was not graded, because a rule could not read all of it.") from error


def _broken(context: CheckContext, subject: str, reading: RuleReading) -> Outcome:
    uses, said = reading.forbidden_uses, []
    used = list(dict.fromkeys(word for _, _, word in uses))
    if reading.missing:
        said.append(f"must use {_listed(reading.missing, 'and')}")
    if used:
        said.append(f"must not use {_listed(used, 'or')}")
    lines = [(file, line) for file, line, _ in uses] or filter(None, [reading.start])
    frames = [_frame(context, *each) for each in list(dict.fromkeys(lines))[:_MOST_LINES]]
    message = printable(f"{subject} {', and '.join(said)}.")
    signature = digest(sorted(used), reading.missing)
    return Outcome(
        "failed", message, Detail(traceback=frames, only_cites=True), signature=signature
    )


def _frame(context: CheckContext, file: str, line: int) -> Frame:
    return Frame(place(context, file, line), code_at(context, file, line))


def _listed(words: list[str], conjunction: str) -> str:
    def in_prose(word: str) -> str:
        is_noun = word in CONSTRUCTS and (" " in word or word in ("comprehension", "slice"))
        return _IN_PROSE.get(word, f"a {word}" if is_noun else f"`{word}`")

    return f" {conjunction} ".join(map(in_prose, words))
