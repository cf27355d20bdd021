"""The examples that are plain calls, as cases, so that diagnosis can vary their arguments."""

import ast
from collections.abc import Iterator

from grader.checks.doctests.entry import Example, checked_docstrings, doctest_cases
from grader.exercise import Case, CaseEntry, Exercise
from grader.values import wire


def example_calls(exercise: Exercise) -> Iterator[Case]:
    """Yield the examples such as `>>> total([1, 2])` as cases that expect nothing."""
    groups = [
        (False, examples)
        for docstring, examples in checked_docstrings(exercise)
        if docstring.module == exercise.name
    ]
    for hidden in (False, True):
        groups += [(hidden, examples) for _, examples in doctest_cases(exercise, hidden)]
    for hidden, examples in groups:
        yield from filter(None, (_as_case(example, hidden) for example in examples))


def _as_case(example: Example, hidden: bool) -> Case | None:
    match example.nodes:
        case [ast.Expr(ast.Call(ast.Name(function), arguments, keywords=[])), *_]:
            try:
                inputs = {str(at): ast.literal_eval(each) for at, each in enumerate(arguments)}
                wire.flatten(inputs)
            except (ValueError, TypeError, wire.WireError):
                return None
            entry = CaseEntry(name="", input=inputs, raises=example.exception)
            return Case(entry, function, positional=tuple(inputs), hidden=hidden, place="")
    return None
