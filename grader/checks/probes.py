"""Probes: further inputs, on which a submission must behave like a mistake to be given its hint.

They are variations of the visible examples, so they say nothing of the hidden checks. None is a
case's own input. Nor does an absence point to one: the seed is a secret, and half of the
variations are left out anyway.
"""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import accumulate
from random import Random
from typing import Any, TypeVar

from grader.checks.context import CheckContext
from grader.checks.variations import Inputs, Variations
from grader.errors import GradeError
from grader.exercise import Case, Exercise
from grader.sandbox.session import Session
from grader.storage import digest
from grader.values import holds_built, wire
from grader.values.hashes import content_hash, value_hash

T = TypeVar("T")
Probe = str  # an input, in JSON

RAISED = "raised"  # the answer of code that raises an exception
MAX_CASE_CHARACTERS = 4000  # a larger case is not varied

_MAX_DRAWS = 1000
_MAX_PROBES = 120  # of one function
_MAX_CHARACTERS = 60_000  # of all those together
_REACH = 100  # of numbers, where the cases' own range gives too few variations


class Probes(ABC):
    """How to make and put the probes of one subject, such as a function."""

    rules: object = None  # what else an answer depends on, besides the code and the probe

    @abstractmethod
    def draw(self, random: Random) -> list[Probe]:
        """Return new inputs, made by `vary` and thinned out by `half_of` and `within_room`."""

    @abstractmethod
    def answer(self, session: Session, probe: Probe) -> str:
        """Return a hash of what the code does with a probe, or RAISED.

        Students' copies store a hash of these, so they must not change.
        """

    def session(self, context: CheckContext) -> Session:
        """Return the session in which to put the probes."""
        return context.session()


class CallProbes(Probes):
    """Calls of a function, each as its flattened `[args, kwargs]`.

    The function's cases are varied or, if none can be, the `other_calls` that the kinds know of.
    """

    def __init__(self, exercise: Exercise, function: str, other_calls: Sequence[Case]) -> None:
        self._function, self._keeps_arguments = function, exercise.settings.keep_arguments
        self._cases = [case for case in exercise.cases if case.function == function]
        self._calls = [call for call in other_calls if call.function == function]
        self._is_unordered = any(case.entry.any_order for case in self._cases if not case.hidden)
        self.rules = self._is_unordered

    def draw(self, random: Random) -> list[Probe]:
        cases, calls = self._cases, self._calls
        examples = [case for case in cases if _can_be_varied(case)]
        examples = examples or [call for call in calls if _can_be_varied(call)]
        drawn = vary([case.entry.input for case in examples], random)
        # A doctest gives its arguments by position, and a case by name.
        taken = {content_hash(case.entry.input) for case in cases}
        taken_args = {content_hash(case.args) for case in (*cases, *calls)} if calls else set()
        fresh = [
            inputs
            for key, inputs in drawn.items()
            if key not in taken and content_hash(tuple(inputs.values())) not in taken_args
        ]
        probes = []
        for inputs in half_of(fresh, random):
            like = next(case for case in examples if case.entry.input.keys() == inputs.keys())
            probes.append(_call_probe(like, inputs))
        return within_room(probes)

    def answer(self, session: Session, probe: Probe) -> str:
        args, kwargs = wire.revive(json.loads(probe))
        session.changed_argument = False
        try:
            value = session.look_up(self._function)(*args, **kwargs)
        except GradeError:
            raise
        except (Exception, SystemExit):
            return RAISED
        if session.changed_argument and self._keeps_arguments:
            return "changed"
        try:
            value = _without_noise(wire.copy(value))
        except wire.WireError:
            return "object"
        if isinstance(value, list | tuple) and self._is_unordered:
            return digest(sorted(map(value_hash, value)))
        return value_hash(value)


def vary(examples: list[Inputs], random: Random) -> dict[str, Inputs]:
    """Return variations of the examples, by their hashes."""
    if not examples:
        return {}
    drawn = _draws(Variations(examples, random, reach=0))
    if len(drawn) < _MAX_PROBES // 2:
        drawn |= _draws(Variations(examples, random, _REACH))
    return drawn


def half_of(items: list[T], random: Random) -> list[T]:
    """Return a random half, so that a missing probe doesn't point to a hidden case."""
    return random.sample(items, min(len(items) // 2, _MAX_PROBES))


def within_room(probes: list[Probe]) -> list[Probe]:
    """Return as many of the first probes as a students' copy has room for."""
    totals = accumulate(map(len, probes))
    return [probe for probe, total in zip(probes, totals, strict=True) if total <= _MAX_CHARACTERS]


def _draws(variations: Variations) -> dict[str, Inputs]:
    drawn: dict[str, Inputs] = {}
    for _ in range(_MAX_DRAWS):
        inputs = variations.draw()
        drawn[content_hash(inputs)] = inputs
        if len(drawn) == 2 * _MAX_PROBES:
            break
    return drawn


def _can_be_varied(case: Case) -> bool:
    entry = case.entry
    if case.hidden or entry.raises or not entry.input:
        return False
    if holds_built([entry.input, entry.expect]):
        return False  # only a checker can make it
    if entry.compare:
        return False  # results that differ may mean the same
    if wire.libraries_in(wire.flatten(entry.input)):
        return False  # a students' copy would store it, and may have other versions of them
    return len(_call_probe(case, entry.input)) <= MAX_CASE_CHARACTERS


def _call_probe(like: Case, inputs: Inputs) -> Probe:
    args = [inputs[name] for name in like.positional]
    kwargs = {name: inputs[name] for name in like.kwargs}
    return json.dumps(wire.flatten([args, kwargs]), separators=(",", ":"))


def _without_noise(value: Any) -> Any:
    """Round floats, or `value_hash` would tell 0 from the 1e-17 of another formula."""
    if isinstance(value, float):
        return round(value, 12)
    if isinstance(value, dict):
        return {key: _without_noise(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(_without_noise, value))
    return value
