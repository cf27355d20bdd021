"""Reading cases.yaml."""

import dataclasses
from collections.abc import Callable, Collection, Sequence
from copy import copy
from typing import Any

import yaml
from msgspec import UNSET
from msgspec.structs import replace

from grader.exercise import (
    Case,
    CaseEntry,
    Exercise,
    Parameters,
    Settings,
    SubjectCase,
    SubjectEntry,
)
from grader.exercise.copies import is_handed_out
from grader.exercise.layout import CASES, checks_folders
from grader.exercise.modules import module_parameters
from grader.exercise.parameters import bind, misfit, parameters_in, untouched
from grader.exercise.yaml.document import Document
from grader.exercise.yaml.loader import TAG
from grader.text import suggest
from grader.values import wire

# Given an item's keys: the one that marks it as no call, and what such an item is read as.
EntryLookup = Callable[[Collection[str]], tuple[str, type[SubjectEntry]] | None]

_PLAIN_TAGS = {TAG + name for name in ("null", "bool", "int", "float")}


class CaseError(Exception):
    """What is wrong with a case, and the key to point at."""

    def __init__(self, problem: str, key: str | None = None) -> None:
        super().__init__(problem)
        self.problem, self.key = problem, key


def with_cases(exercise: Exercise, entry_type_for: EntryLookup, problems: list[str]) -> Exercise:
    """Return the exercise with its cases, visible first. What is wrong is added to `problems`."""
    maker = CaseMaker(exercise)
    cases: list[Case] = []
    others: list[SubjectCase] = []
    for hidden in (False, True):
        path = exercise.checks_folder(hidden) / CASES
        if not path.is_file():
            continue
        shown, folders = exercise.shown(path), checks_folders(exercise, hidden)
        document = Document(
            path, shown, problems, folders, text_keys=["why", "question"], value_keys=["expect"]
        )
        if not isinstance(document.root, yaml.SequenceNode):
            if document.root and document.root.value:
                document.complain(document.root, "expected a list. Start each case with `- name:`.")
            continue
        for node in document.root.value:
            if found := entry_type_for(_keys_of(node)):
                key, subject = found
                if other := _read_subject(exercise, document, node, subject):
                    others.append(SubjectCase(other, hidden, document.place(node), key))
            elif entry := document.read(node, CaseEntry):
                try:
                    if not is_handed_out(exercise):
                        _refuse_unused_keys(entry, exercise.settings)
                    cases.append(maker.make(entry, hidden, document.place(node), earlier=cases))
                except CaseError as error:
                    document.complain(node, error.problem, error.key)
    return dataclasses.replace(exercise, cases=tuple(cases), subject_cases=tuple(others))


def _refuse_unused_keys(entry: CaseEntry, settings: Settings) -> None:
    if problem := unused_comparison(entry, settings) or _unused_extra(entry):
        raise CaseError(problem)


def _unused_extra(entry: CaseEntry | SubjectEntry) -> str | None:
    if entry.extra and not entry.points:
        return "an `extra` case with 0 points earns nothing. Give it `points`."
    return None


def unused_comparison(entry: Any, settings: Settings) -> str | None:
    """Say which of a call's or a variable's ways of comparing would have no effect, if any.

    A key that is only needless, such as `any_order` for a set, changes no verdict and may stay.
    """
    any_order = entry.any_order and not settings.any_order  # a default may not fit every case
    given = {"tolerance": entry.tolerance, "any_order": any_order, "compare": entry.compare}
    key = next((key for key, value in given.items() if value), None)
    if key and getattr(entry, "raises", None):
        return f"`{key}` has no effect beside `raises`, since no value is compared. Remove it."
    if key in ("tolerance", "any_order") and (comparison := entry.compare or settings.compare):
        return (
            f"`{key}` has no effect, since `{comparison}` alone compares this case. Remove it, "
            "and allow for that in compare.py."
        )
    expect = entry.expect
    if entry.tolerance and isinstance(expect, str) and any(map(str.isdecimal, expect)):
        return "`tolerance` has no effect on text. Expect a number, or use `compare`."
    inside = expect.values() if isinstance(expect, dict) else ()
    has_order = any(isinstance(each, list | tuple) and len(each) > 1 for each in inside)
    if any_order and (has_order or (isinstance(expect, str) and len(expect) > 1)):
        return "`any_order` frees only an outermost list or tuple. For this value, use `compare`."
    return None


def _keys_of(node: yaml.Node) -> list[str]:
    return [key.value for key, _ in node.value] if isinstance(node, yaml.MappingNode) else []


def _read_subject(
    exercise: Exercise, document: Document, node: yaml.Node, subject: type[SubjectEntry]
) -> SubjectEntry | None:
    node.value = [
        (key, as_text(value) if key.value in subject.text_keys else value)
        for key, value in node.value
    ]
    entry = document.read(node, subject)
    if entry and (problem := entry.problem() or entry.misfit(exercise) or _unused_extra(entry)):
        document.complain(node, problem)
        return None
    return entry


def as_text(node: yaml.Node, depth: int = 3) -> yaml.Node:
    """Return a copy of a node in which numbers and the like are text. An alias keeps its own."""
    node = copy(node)
    if isinstance(node, yaml.ScalarNode):
        node.tag = TAG + "str" if node.tag in _PLAIN_TAGS else node.tag
    elif depth and isinstance(node, yaml.SequenceNode):
        node.value = [as_text(item, depth - 1) for item in node.value]
    elif depth:
        node.value = [(as_text(key, 0), as_text(item, depth - 1)) for key, item in node.value]
    return node


class CaseMaker:
    """Turns an entry into a call, by the parameters of the exercise's functions."""

    def __init__(self, exercise: Exercise) -> None:
        self._exercise = exercise
        released = exercise.release.parameters if exercise.release else {}
        self._authors = [released, parameters_in(exercise.reference), module_parameters(exercise)]
        # The student edits the stub in place and may rename its parameters, so it is asked last.
        self._stub = parameters_in(exercise.stub)

    def make(self, entry: CaseEntry, hidden: bool, place: str, earlier: Sequence[Case]) -> Case:
        function = self._function(entry)
        if (entry.expect is UNSET) == (entry.raises is None):
            raise CaseError("a case needs `expect` or `raises`, and not both.")
        try:
            wire.flatten([entry.input, None if entry.expect is UNSET else entry.expect])
        except wire.WireError as error:
            raise CaseError(f"a value {error}.") from None
        settings = self._exercise.settings
        any_order = settings.any_order if entry.any_order is None else entry.any_order
        return Case(
            entry=replace(entry, any_order=any_order, compare=entry.compare or settings.compare),
            function=function,
            positional=bind(self._parameters(function, entry, earlier), entry.input),
            hidden=hidden,
            place=place,
        )

    def _parameters(self, function: str, entry: CaseEntry, earlier: Sequence[Case]) -> Parameters:
        known = [source[function] for source in (*self._authors, self._stub) if function in source]
        if fitting := [parameters for parameters in known if not misfit(parameters, entry.input)]:
            return fitting[0]
        inputs = (case.entry.input for case in earlier if case.function == function)
        first = next(inputs, entry.input)
        is_authors = any(function in source for source in self._authors)
        trusted = is_authors or untouched(self._exercise.stub, function)
        if known and (trusted or set(first) != set(entry.input)):
            raise CaseError(f"{function} {misfit(known[0], entry.input)}", "input")
        return Parameters(tuple(first), (), ())  # renamed: only the cases know the order

    def _function(self, entry: CaseEntry) -> str:
        functions = list(self._exercise.functions)
        if not functions:
            raise CaseError("cases need a function. Add `function: NAME` to exercise.yaml.")
        if entry.function is None and len(functions) > 1:
            raise CaseError(f"add `function:` with one of {', '.join(functions)}.", "function")
        if entry.function not in (None, *functions):
            problem = f"`{entry.function}` is not a function in exercise.yaml."
            raise CaseError(f"{problem} {suggest(str(entry.function), functions)}", "function")
        return entry.function or functions[0]
