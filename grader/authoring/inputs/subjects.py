"""What is to be tested: a function or a program, with the author's examples of its input."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from grader.authoring.inputs.clues import SourceClues
from grader.authoring.inputs.in_child import source_of
from grader.authoring.inputs.literals import Made, from_case, parts_in, read_literal
from grader.authoring.inputs.typed_lines import TypedLines, lines_like
from grader.checks.programs.entry import RunEntry, run_cases
from grader.exercise import CaseEntry, Exercise, layout
from grader.exercise.modules import declared_parameters
from grader.exercise.parameters import bind, parse
from grader.sandbox.operations.programs import PROGRAM
from grader.text import read_utf8

Arguments = dict[str, Any]


@dataclass(frozen=True)
class Trial:
    """One input for a subject."""

    function: str
    text: str  # the arguments as Python, or what is typed into a program
    arguments: Arguments = field(default_factory=dict, compare=False)

    def __str__(self) -> str:
        return (
            f"input {self.text!r}" if self.function == PROGRAM else f"{self.function}({self.text})"
        )

    @property
    def size(self) -> tuple[int, str]:
        return len(self.text), self.text


@dataclass(frozen=True, kw_only=True)
class Subject:
    """A function, or with `lines` the program, and how its results are compared."""

    name: str
    examples: list[Arguments]  # each has every parameter
    clues: SourceClues
    positional: tuple[str, ...] = ()
    lines: TypedLines | None = None
    like: CaseEntry | RunEntry  # a case whose way of comparing new ones follow
    is_guessed: bool = False  # its examples were made up from type hints
    more_values: dict[str, list[Any]] = field(default_factory=dict)  # from the other functions

    @property
    def parameters(self) -> list[str]:
        return list(self.examples[0])

    def trial(self, arguments: Arguments) -> Trial:
        if self.lines:
            return Trial(self.name, self.lines.typed(arguments), arguments)
        by_place = [name for name in self.positional if name in arguments]
        parts = [source_of(arguments[name]) for name in by_place]
        parts += [f"{k}={source_of(v)}" for k, v in arguments.items() if k not in by_place]
        return Trial(self.name, ", ".join(parts), arguments)


def subjects_of(exercise: Exercise) -> list[Subject]:
    """Return the functions and the program whose cases can serve as examples."""
    found = []
    for function in exercise.functions:
        entries = [case.entry for case in exercise.cases if case.function == function]
        returning = [entry for entry in entries if not entry.raises]
        if examples := list(_literal_inputs(returning)):
            like = max(returning, key=lambda e: (bool(e.compare), e.any_order, e.tolerance or 0))
            found.append(function_subject(exercise, function, examples, like))
    runs = [entry for _, entry in run_cases(exercise) if entry.prints is not None]
    runs = [e for e in runs if not (e.waits or e.exit or e.writes or e.run.args or e.run.files)]
    if any(entry.run.typed for entry in runs):
        found.append(program_subject(exercise, [entry.run.typed for entry in runs], runs[0]))
    return sharing_texts([subject for subject in found if subject.parameters])


def _literal_inputs(entries: list[CaseEntry]) -> Iterator[Arguments]:
    for entry in entries:
        with suppress(ValueError):
            yield {name: from_case(value) for name, value in entry.input.items()}


def function_subject(
    exercise: Exercise, function: str, examples: list[Arguments], like: CaseEntry
) -> Subject:
    """Return a function as a subject. A default stands in where only some examples give a value."""
    module, provided = parse(exercise.reference), parse(exercise.folder / layout.PROVIDED)
    defaults = _defaults(module, function)
    names = list(dict.fromkeys(name for each in examples for name in each))
    names = [n for n in names if n in defaults or all(n in each for each in examples)]
    declared = declared_parameters(exercise).get(function)
    order = [*declared.positional, *declared.keyword] if declared else []
    names.sort(key=lambda name: order.index(name) if name in order else len(order))
    filled = [{n: _in_full((defaults | each)[n], provided) for n in names} for each in examples]
    is_alone = len(exercise.functions) == 1  # or the task's words may be about another function
    return Subject(
        name=function,
        examples=filled,
        clues=SourceClues(module, function, _task(exercise) if is_alone else ""),
        positional=bind(declared, filled[0]) if declared else tuple(names),
        like=like,
    )


def program_subject(exercise: Exercise, typed: list[str], like: RunEntry) -> Subject:
    lines, examples = lines_like(typed)
    clues = SourceClues(parse(exercise.reference), None, _task(exercise))
    return Subject(name=PROGRAM, examples=examples, clues=clues, lines=lines, like=like)


def sharing_texts(subjects: list[Subject]) -> list[Subject]:
    """Let functions learn from each other's examples of a parameter that holds only texts."""

    def kinds(values: list[Any]) -> set[type]:
        return {type(part) for part in parts_in(values)}

    shared = []
    for subject in subjects:
        more = {}
        for name in subject.parameters:
            own = kinds([each[name] for each in subject.examples])
            others = [
                e[name] for s in subjects if s is not subject for e in s.examples if name in e
            ]
            if own == kinds(others) and not own & {int, float}:
                more[name] = others
        shared.append(replace(subject, more_values=more))
    return shared


def _task(exercise: Exercise) -> str:
    readme = exercise.folder / "README.md"
    return read_utf8(readme, "replace") if readme.is_file() else ""


def _defaults(statements: list[ast.stmt], function: str) -> Arguments:
    """Return those of a function's defaults that are literals."""
    found = {}
    for node in statements:
        if isinstance(node, ast.FunctionDef) and node.name == function:
            args = node.args
            pairs = zip([*args.posonlyargs, *args.args][::-1], args.defaults[::-1], strict=False)
            for parameter, default in [
                *pairs,
                *zip(args.kwonlyargs, args.kw_defaults, strict=True),
            ]:
                with suppress(ValueError):
                    found[parameter.arg] = read_literal(default or "", {})
    return found


def fields_of(statements: list[ast.stmt], name: str) -> dict[str, tuple[Any, ast.expr | None]]:
    """Return the default and the type hint of each argument that a class takes. `...` is none."""
    fields: dict[str, tuple[Any, ast.expr | None]] = {}
    classes = [each for each in statements if isinstance(each, ast.ClassDef) and each.name == name]
    for node in classes[0].body if classes else ():
        match node:
            case ast.FunctionDef("__init__", args):
                defaults = _defaults([node], "__init__")
                return {a.arg: (defaults.get(a.arg, ...), a.annotation) for a in args.args[1:]}
            case ast.AnnAssign(ast.Name(attribute), hint, default):
                fields[attribute] = ..., hint
                with suppress(ValueError):
                    is_list = default and ast.unparse(default).endswith("default_factory=list)")
                    fields[attribute] = [] if is_list else read_literal(default or "", {}), hint
    return fields


def _in_full(value: Any, provided: list[ast.stmt]) -> Any:
    """Return a value whose provided objects get all their arguments, and by position."""
    if isinstance(value, list | tuple):
        return type(value)(_in_full(each, provided) for each in value)
    if not isinstance(value, Made) or value.args is None:
        return value
    named, fields = dict(value.kwargs), [*fields_of(provided, value.name).items()]
    rest = [named.pop(name, default) for name, (default, _) in fields[len(value.args) :]]
    if named or any(each is ... for each in rest):
        return value
    return Made(value.name, _in_full((*value.args, *rest), provided))
