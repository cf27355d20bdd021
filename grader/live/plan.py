"""Reading live.yaml: which function of an exercise runs on a real model, and how it is asked."""

from dataclasses import dataclass, replace
from inspect import Signature, signature
from string import Template
from typing import Annotated, Any

from msgspec import Meta, Struct

from grader.engine.grader import Grader
from grader.errors import ExerciseError, UsageError
from grader.exercise import Case, Name, several
from grader.exercise.yaml.document import Document
from grader.live.rows import DataRow
from grader.sandbox.faults import Fault
from grader.sandbox.session import Session
from grader.submission import Submission
from grader.text import suggest


class LiveSettings(Struct, frozen=True):
    """The content of live.yaml."""

    function: Name | Annotated[tuple[Name, ...], Meta(min_length=1)]
    rows: Name  # its parameter that takes the data
    provided: Name
    verdicts: Annotated[dict[str, str], Meta(min_length=2)]  # what is said, and what it returns
    prompt: str | None = None  # without one, the student's code writes it and reads the reply
    labels: dict[str, list[str]] = {}
    note: str = ""


@dataclass(frozen=True)
class Plan:
    """The call to measure: live.yaml's settings, and the inputs of a visible case as its data."""

    settings: LiveSettings
    sample: Case
    signature: Signature  # of the provided function
    inputs: dict[str, Any]

    @property
    def rows(self) -> list[DataRow]:
        return list(self.inputs[self.settings.rows])

    def with_rows(self, rows: list[DataRow]) -> "Plan":
        return replace(self, inputs={**self.inputs, self.settings.rows: rows})

    def with_text(self, assignment: str) -> "Plan":
        """Return the plan with one text input replaced, from the NAME=TEXT of --set."""
        name, equals, value = assignment.partition("=")
        known = [name for name, value in self.inputs.items() if isinstance(value, str)]
        if not equals or name not in known:
            advice = suggest(name, known)
            raise UsageError(f"--set takes NAME=TEXT, for a parameter that is text. {advice}")
        return replace(self, inputs={**self.inputs, name: value})

    def arguments(self) -> tuple[list[Any], dict[str, Any]]:
        """Return the inputs as positional and keyword arguments.

        They are passed as the sample case passes them, since a student may rename parameters.
        """
        case = self.sample
        args = [self.inputs[name] for name in case.positional]
        return args, {name: self.inputs[name] for name in case.kwargs}

    def prompt(self, *args: Any, **kwargs: Any) -> str:
        """Return what the model is asked for one call of the provided function."""
        bound = self.signature.bind(*args, **kwargs)
        bound.apply_defaults()
        if self.settings.prompt is None:
            return str(bound.args[0])
        return Template(self.settings.prompt).substitute(bound.arguments)


def read_plan(grader: Grader, function: str | None) -> Plan:
    """Read the plan for one of the functions that live.yaml names, by default the first."""
    exercise = grader.exercise
    path = exercise.folder / "live.yaml"
    if not path.is_file():
        others = sorted(other.parent.name for other in exercise.folder.parent.glob("*/live.yaml"))
        advice = f"These have one: {', '.join(others)}." if others else "See docs/teach/models.md."
        raise UsageError(f"{exercise.name} has no live.yaml, so it can't run on a model. {advice}")
    problems: list[str] = []
    document = Document(path, exercise.shown(path), problems)
    settings = None if problems else document.read(document.root, LiveSettings)
    if settings is None:
        raise ExerciseError("\n".join(problems))

    def flaw(key: str, problem: str) -> ExerciseError:
        return ExerciseError(f"{document.place(document.root, key)}: {problem}")

    functions = list(several(settings.function))
    if (function := function or functions[0]) not in functions:
        raise UsageError(f"`{function}` doesn't run on a model. {suggest(function, functions)}")
    visible = (c for c in exercise.cases if c.function == function and not c.hidden)
    if (case := next(visible, None)) is None:
        raise flaw("function", f"`{function}` needs a visible case, as its sample data.")
    rows = case.entry.input.get(settings.rows)
    if not (rows and isinstance(rows, list) and all(isinstance(row, dict) for row in rows)):
        raise flaw("rows", f"`{settings.rows}` must be a list of mappings in {case.place}.")
    if unknown := [name for name in settings.labels if name not in rows[0]]:
        raise flaw("labels", f"no column is `{unknown[0]}`. {suggest(unknown[0], list(rows[0]))}")
    if (scripted := _provided_signature(grader, settings.provided)) is None:
        raise flaw("provided", f"`{settings.provided}` must be a function in provided.py.")
    plan = Plan(settings, case, scripted, case.entry.input)
    try:
        Template(settings.prompt or "").substitute(plan.signature.parameters)
    except (KeyError, ValueError):
        names = ", ".join(f"${name}" for name in plan.signature.parameters)
        raise flaw("prompt", f"the prompt can use {names}. Write $$ for a dollar sign.") from None
    return plan


def _provided_signature(grader: Grader, name: str) -> Signature | None:
    """Ask a child for a provided function's signature, since the engine runs no author's code."""
    context = grader.context(Submission("", b"import provided"))
    with Session(context.children, context.student_code, proxies=True) as session:
        try:
            function = getattr(session.look_up("provided"), name, None)
            return signature(function) if callable(function) else None
        except Fault as fault:
            raise ExerciseError(f"provided.py can't be loaded: {fault.message}") from None
