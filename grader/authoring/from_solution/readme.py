"""An exercise's README.md, as far as the solution's docstrings and examples give it."""

import ast
import re
from collections.abc import Iterator, Sequence
from textwrap import indent

from grader.authoring.from_solution.solution import SolutionFile
from grader.authoring.inputs.cases import DraftCase
from grader.authoring.inputs.literals import read_literal
from grader.exercise import Exercise

_DOCTEST = re.compile(r"^ *(Examples?:\s*)?>>>.*(\n *\S.*)*", re.M)


def readme(exercise: Exercise, solution: SolutionFile, visible: Sequence[DraftCase]) -> str:
    """Return the task: what each function does, its examples, and what its inputs may be."""
    parts = [f"# {exercise.title}", _prose(solution.tree)]
    for name in dict.fromkeys(case.trial.function for case in visible):
        cases = [case for case in visible if case.trial.function == name]
        if function := solution.functions.get(name):
            parameters = (each.arg for each in ast.walk(function.args) if isinstance(each, ast.arg))
            signature = f"{name}({', '.join(parameters)})"
            parts += [f"Write `{signature}` in `{exercise.stub.name}`.", _prose(function)]
            parts.append("\n".join(f"    {case.trial}  ->  {case.reply}" for case in cases))
            parts.append(" ".join(_promises(cases[0])))
        else:
            parts.append(f"Write a program in `{exercise.stub.name}` that behaves like this.")
            for case in cases:
                parts += ["Given:", indent(case.trial.text.rstrip("\n"), "    "), "it prints:"]
                parts.append(indent(read_literal(case.reply.text).rstrip("\n"), "    "))
    parts.append(f"Check your work with `grade {exercise.name}`.")
    return "\n\n".join(filter(None, parts)) + "\n"


def _prose(node: ast.Module | ast.FunctionDef) -> str:
    return re.sub(r"\n{3,}", "\n\n", _DOCTEST.sub("", ast.get_docstring(node) or "")).strip()


def _promises(case: DraftCase) -> Iterator[str]:
    """Yield what students must be told of the hidden checks, for those to be fair."""
    fair = case.fair
    for name in fair.subject.parameters:
        if fair.space.may_be_empty(name):
            yield f"`{name}` may be empty."
    if fair.likeness.any_order:
        yield "The result may be in any order."
    if fair.likeness.keeps_arguments:
        yield "Leave the arguments unchanged."
