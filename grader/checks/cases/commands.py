"""The `grade add-case` command that makes a case of a call."""

import shlex
from typing import Any

from grader.checks.outcome import LiteralCall
from grader.exercise import Exercise
from grader.exercise.modules import declared_parameters
from grader.exercise.parameters import misfit


def command_for(
    exercise: Exercise, call: LiteralCall, hidden: bool = True, raises: str | None = None
) -> str:
    """Return the shell command that adds a case for the call, or "" if no case can make it."""
    from grader.exercise.yaml.writing import one_line

    inputs = named_inputs(exercise, call)
    if inputs is None:
        return ""
    words = ["grade", "add-case", exercise.name]
    words += ["--function", call.function] if len(exercise.functions) > 1 else []
    words += ["--input", one_line(inputs)]
    words += ["--raises", raises] if raises else ["--from-reference"]
    return shlex.join(words if hidden else [*words, "--visible"])


def named_inputs(exercise: Exercise, call: LiteralCall) -> dict[str, Any] | None:
    """Return a case's `input` for this call, if it fits the function's parameters."""
    declared = declared_parameters(exercise)
    parameters = declared.get(call.function)
    args, kwargs = call.arguments()
    if parameters is None or len(args) > len(parameters.positional):
        return None
    inputs = dict(zip(parameters.positional, args, strict=False)) | dict(kwargs)
    return None if misfit(parameters, inputs) else inputs
