"""An input and the reference's answer, as an item of cases.yaml and as its check."""

from dataclasses import dataclass
from typing import Any

from msgspec.structs import asdict, replace

from grader.authoring.inputs.in_child import source_of
from grader.authoring.inputs.inferring import FairInputs
from grader.authoring.inputs.literals import parts_in, read_literal, to_case
from grader.authoring.inputs.subjects import Trial
from grader.authoring.inputs.trials import TrialReply
from grader.checks import Check
from grader.checks.adding import CaseRequest
from grader.checks.cases.adding import make_case
from grader.checks.cases.checks import case_check
from grader.checks.programs.adding import run_fields
from grader.checks.programs.entry import ProgramInput, RunEntry, run_check
from grader.checks.registry import kind_named
from grader.exercise import CaseEntry, Exercise
from grader.exercise.yaml.writing import case_text

FROM_REFERENCE = "The expected value was taken from the reference."
# How a run's output is compared. A new case takes these from the exercise's own.
_RUN_RULES = "ignore", "tolerance", "prompts"


@dataclass(frozen=True)
class DraftCase:
    """A case that is not yet in any file."""

    exercise: Exercise
    fair: FairInputs
    trial: Trial
    reply: TrialReply

    def text(self, name: str, why: str = FROM_REFERENCE) -> str:
        """Return it as an item of cases.yaml."""
        if self._is_a_doctest:
            head, lines = case_text({"name": name, "why": why}), self._doctest().splitlines()
            return f"{head}  doctest: |\n" + "".join(f"    {line}\n" for line in lines)
        return case_text({"name": name, **self.fields(), "why": why})

    def check(self) -> Check:
        """Return the hidden check that it would be."""
        like, name = self.fair.subject.like, str(self.trial)
        if isinstance(like, RunEntry):
            run = ProgramInput(stdin=self.trial.text)
            entry = replace(RunEntry(name=name), **self.fields() | {"run": run})
            return run_check(entry, hidden=True)
        if self._is_a_doctest:
            options = self.fields()
            request = CaseRequest(
                options=options, name=name, why="", hidden=True, from_reference=False
            )
            return kind_named("doctest").new_case(self.exercise, request).check()
        return case_check(make_case(self.exercise, CaseEntry(name=name, **self.fields())))

    @property
    def _is_a_doctest(self) -> bool:
        """Return whether it checks an argument afterwards, which a plain case can't."""
        return self.fair.likeness.in_place and self.reply.kind == "value"

    def fields(self) -> dict[str, Any]:
        """Return what it has in cases.yaml, besides its name and `why`."""
        if self._is_a_doctest:
            return {"doctest": self._doctest()}
        like, trial, reply = self.fair.subject.like, self.trial, self.reply
        if isinstance(like, RunEntry):
            rules = {
                key: value for key, value in asdict(like).items() if key in _RUN_RULES and value
            }
            rules = {key: [*v] if isinstance(v, tuple) else v for key, v in rules.items()}
            run = run_fields(ProgramInput(stdin=trial.text))
            return {"run": run, "prints": read_literal(reply.text), **rules}
        fields: dict[str, Any] = {"function": trial.function} if self.exercise.functions[1:] else {}
        fields["input"] = {name: to_case(value) for name, value in trial.arguments.items()}
        if reply.kind == "raises":
            return fields | {"raises": reply.exception}
        fields["expect"] = to_case(read_literal(reply.text))
        rules = {"tolerance": like.tolerance, "any_order": like.any_order, "compare": like.compare}
        return fields | {key: value for key, value in rules.items() if value}

    def _doctest(self) -> str:
        arguments, subject = self.trial.arguments, self.fair.subject
        after = read_literal(self.reply.after) if self.reply.after else [*arguments.values()]
        lines = [f">>> {name} = {source_of(value)}" for name, value in arguments.items()]
        passed = (name if name in subject.positional else f"{name}={name}" for name in arguments)
        lines.append(f">>> result = {subject.name}({', '.join(passed)})")
        shown = {} if self.reply.text == "None" else {"result": read_literal(self.reply.text)}
        for name, value in (shown | dict(zip(arguments, after, strict=True))).items():
            is_fixed = isinstance(value, int | float | str | None)
            if name in shown or not (is_fixed or name in self.fair.spared):
                lines += _showing(name, value)
        return "\n".join(lines) + "\n"


def _showing(name: str, value: Any) -> list[str]:
    """Return an example that a right value passes, whatever order or digits its `repr` has."""
    kinds = {type(part) for part in parts_in(value)}
    if kinds <= {list, tuple, int, str, bool}:
        return [f">>> {name}", source_of(value)]
    return [f">>> {name} == {source_of(value)}", "True"]
