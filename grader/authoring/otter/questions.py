"""otter's questions and their cases, and its rules for their points."""

import ast
import math
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

from grader.checks.doctests.entry import ExampleError, read_examples
from grader.exercise.mentions import mentions

_DIGITS = 9  # as in a report


class Unreadable(Exception):
    """A question or a case can't be carried over. The message says why."""


@dataclass(frozen=True, kw_only=True)
class OtterCase:
    """One test of a question."""

    body: str | ast.FunctionDef  # a doctest, or a function that raises
    hidden: bool
    name: str = ""
    points: Any = None  # as written, until `settled` makes it a number
    failure_message: str | None = None
    success_message: str | None = None
    all_or_nothing: bool = False  # it holds the points of its whole question


@dataclass(frozen=True, kw_only=True)
class OtterQuestion:
    """One of otter's test files: the cases that a `grader.check` runs."""

    key: str  # what `grader.check` calls it
    name: str
    cases: list[OtterCase]
    points: Any = None  # as written: a total, one number for each case, or None
    all_or_nothing: bool = False
    prelude: list[ast.stmt] = field(default_factory=list)  # what a file has beside its cases


def settled(question: OtterQuestion, secret_data: list[str], notes: list[str]) -> OtterQuestion:
    """Give each case a name and points, and leave out the cases that no answer could pass.

    `secret_data` are the files that only hidden cases read.
    """
    if not question.cases:
        raise Unreadable("it has no cases, so otter gives it no points")
    cases = []
    for case, points in zip(_named(question), _points(question), strict=True):
        try:
            _refuse_secret_data(case, question, secret_data)
            cases.append(replace(case, points=points, body=_runnable(case, notes)))
        except Unreadable as error:
            if question.all_or_nothing:
                raise Unreadable(f"it is all or nothing, and in {case.name}, {error}") from None
            notes.append(f"{case.name} is left out, with its {points:g} points: {error}.")
    return replace(question, cases=_as_one(cases) if question.all_or_nothing else cases)


def scaled(questions: list[OtterQuestion], total: float) -> list[OtterQuestion]:
    """Scale the points of settled questions, so that together they are worth this total."""
    points = [case.points for question in questions for case in question.cases]
    if not any(points):
        return questions
    sums = [total * each / math.fsum(points) for each in accumulate(points, initial=0)]
    # Rounding the running sums, and not the shares, keeps the total exact.
    shares = (_tidy(_tidy(after) - _tidy(before)) for before, after in pairwise(sums))
    return [
        replace(question, cases=[replace(case, points=next(shares)) for case in question.cases])
        for question in questions
    ]


def _named(question: OtterQuestion) -> list[OtterCase]:
    """Return the cases with names that start with the question's, and are all different."""
    cases: list[OtterCase] = []
    for number, case in enumerate(question.cases, 1):
        name = " ".join(case.name.split()) or str(number)
        if not name.startswith(f"{question.name} "):
            name = f"{question.name} - {name}"
        if any(earlier.name == name for earlier in cases):
            name = f"{name} ({number})"
        cases.append(replace(case, name=name))
    return cases


def _points(question: OtterQuestion) -> list[float]:
    """Return each case's points. Those that state none share what is left of the total."""
    total: Any = question.points
    stated = [case.points for case in question.cases]
    if isinstance(total, list):
        if len(total) != len(stated):
            raise Unreadable(f"it lists points for {len(total)} cases, but has {len(stated)}")
        stated = total
        total = None
    for points in (total, *stated):
        if points is not None and not (type(points) in (int, float) and 0 <= points < 1e9):
            raise Unreadable(f"{points!r} is no number of points")
    taken = math.fsum(points or 0 for points in stated)
    if total is None:
        total = taken or 1
    if round(taken - total, _DIGITS) > 0:
        raise Unreadable(f"its cases have {taken:g} points, and it has only {total:g}")
    shares = _shares(max(total - taken, 0), stated.count(None))
    return [_tidy(shares.pop(0) if points is None else points) for points in stated]


def _shares(points: float, cases: int) -> list[float]:
    """Split the points evenly. The last share makes up for rounding, so three thirds are one."""
    if not cases:
        return []
    shares = [round(points / cases, _DIGITS)] * (cases - 1)
    return [*shares, max(points - math.fsum(shares), 0)]


def _tidy(points: float) -> float:
    rounded = round(float(points), _DIGITS)
    return int(rounded) if rounded.is_integer() else rounded


def _refuse_secret_data(case: OtterCase, question: OtterQuestion, secret_data: list[str]) -> None:
    code = [case.body, *question.prelude] if case.hidden else []
    source = "\n".join(each if isinstance(each, str) else ast.unparse(each) for each in code)
    for name, mention in mentions([source], {name: Path(name) for name in secret_data}).items():
        if mention:
            raise Unreadable(f"it reads {name}, which would have to be given to students")


def _runnable(case: OtterCase, notes: list[str]) -> str | ast.FunctionDef:
    if not isinstance(case.body, str):
        return case.body
    try:
        examples = read_examples(case.body, case.name)
    except ExampleError as error:
        raise Unreadable(str(error).partition(". Mend it")[0].rstrip(".")) from None
    if examples:
        return case.body
    notes.append(f"{case.name} has no example, so everyone passes it, as in otter.")
    return ">>> True\nTrue\n"


def _as_one(cases: list[OtterCase]) -> list[OtterCase]:
    """Give all the points to the case that runs last. Hidden cases run after the visible."""
    total = _tidy(math.fsum(case.points for case in cases))
    last = sorted(cases, key=lambda case: case.hidden)[-1]
    holder = replace(last, points=total, all_or_nothing=len(cases) > 1)
    return [holder if case is last else replace(case, points=0) for case in cases]
