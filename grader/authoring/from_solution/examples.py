"""The author's example calls: from the solution's doctests, and from the command line."""

import ast
import doctest
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from grader.authoring.from_solution.solution import SolutionFile
from grader.authoring.inputs.literals import Made, parts_in, read_literal
from grader.errors import UsageError
from grader.exercise.parameters import misfit, parameters_in, parse
from grader.pysource import bound_names
from grader.text import suggest


@dataclass(frozen=True)
class ExampleCall:
    """One call of a function, and what the author says that it gives."""

    function: str
    arguments: dict[str, Any]
    shown: str | None = None  # the result in a doctest, if that is a literal
    exception: str | None = None
    is_sorted_first: bool = False  # the doctest ignores the result's order
    is_typed: bool = False  # on the command line

    @property
    def made_with(self) -> set[str]:
        """Return the names of the classes and functions that make its arguments."""
        parts = parts_in(self.arguments)
        return {part.name.split(".")[0] for part in parts if isinstance(part, Made)}


class ExampleReader:
    """Reads calls whose arguments are literals, constants, or calls of the solution's own names."""

    def __init__(self, solution: SolutionFile) -> None:
        self._solution = solution
        self._parameters = parameters_in(ast.unparse(solution.tree).encode())
        self._names: dict[str, Any] = {}
        self.notes: list[str] = []
        for statement in solution.definitions:
            if isinstance(statement, ast.ClassDef | ast.FunctionDef):
                self._names[statement.name] = Made(statement.name)
            _note_assignment(statement, self._names)

    def is_a_call(self, text: str) -> bool:
        return any(text.strip().startswith(f"{name}(") for name in self._parameters)

    def typed(self, texts: Sequence[str]) -> list[ExampleCall]:
        """Return the calls that were given to --example. Raises a UsageError for a bad one."""
        return [
            replace(self._typed(text.strip().removeprefix(">>> ")), is_typed=True) for text in texts
        ]

    def _typed(self, text: str) -> ExampleCall:
        match parse(text.encode(errors="replace")):
            case [ast.Expr(ast.Call(ast.Name(name)) as call)]:
                if name not in self._parameters:
                    advice = suggest(name, list(self._parameters)) if self._parameters else ""
                    raise UsageError(f"{self._solution.name} has no function `{name}`. {advice}")
                try:
                    return self._call(call, self._names)
                except ValueError as error:
                    raise UsageError(f"--example `{text}` can't be used: {error}") from None
        raise UsageError(f"--example takes one call, such as 'total([1, 2])', and not `{text}`.")

    def in_doctests(self) -> Iterator[ExampleCall]:
        """Yield the calls in the docstrings. One that can't be read gets a note."""
        owners: list[ast.Module | ast.FunctionDef] = [self._solution.tree]
        for owner in owners + list(self._solution.functions.values()):
            try:
                examples = doctest.DocTestParser().get_examples(ast.get_docstring(owner) or "")
            except ValueError as error:
                raise UsageError(
                    f"A doctest in {self._solution.name} can't be read: {error}"
                ) from None
            names = dict(self._names)
            for example in examples:
                for statement in parse(example.source.encode(errors="replace")):
                    yield from self._in_statement(statement, example, names)
                    _note_assignment(statement, names)

    def _in_statement(
        self, statement: ast.stmt, example: doctest.Example, names: dict[str, Any]
    ) -> Iterator[ExampleCall]:
        calls = [node for node in ast.walk(statement) if isinstance(node, ast.Call)]
        own = [node for node in calls if ast.unparse(node.func) in self._parameters]
        if not own:
            return
        try:
            found = self._call(own[0], names)
        except ValueError as error:
            self.notes.append(f"The doctest `{example.source.strip()}` was left out: {error}")
            return
        variables = {n.id for n in ast.walk(own[0]) if isinstance(n, ast.Name)} - self._names.keys()
        if isinstance(statement, ast.Expr) and statement.value is own[0] and not variables:
            with suppress(ValueError):
                read_literal(example.want, {})
                found = replace(found, shown=example.want.strip())
        exception = example.exc_msg and example.exc_msg.split(":")[0].strip().split(".")[-1]
        is_sorted_first = ast.unparse(calls[0].func) in ("sorted", "set")
        yield replace(found, exception=exception, is_sorted_first=is_sorted_first)

    def _call(self, call: ast.Call, names: dict[str, Any]) -> ExampleCall:
        function = ast.unparse(call.func)
        parameters = self._parameters[function]
        if len(call.args) > len(parameters.positional):
            raise ValueError(f"{function} has no named parameter for its last argument.")
        nodes = dict(zip(parameters.positional, call.args, strict=False))
        nodes |= {keyword.arg or "**": keyword.value for keyword in call.keywords}
        if problem := misfit(parameters, nodes):
            raise ValueError(f"{function} {problem.replace(' to `input`', '')}")
        arguments = {}
        for name, node in nodes.items():
            try:
                arguments[name] = read_literal(node, names)
            except ValueError:
                raise ValueError(
                    f"`{ast.unparse(node)}` is not a literal. Write its value out."
                ) from None
        return ExampleCall(function, arguments)


def _note_assignment(statement: ast.stmt, names: dict[str, Any]) -> None:
    """Keep a variable's value if it is a literal, and otherwise forget it."""
    if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
        bound, known = bound_names(statement), dict(names)
        for name in bound:
            names.pop(name, None)
        with suppress(ValueError):
            [name] = bound
            names[name] = read_literal(statement.value, known)
