"""Probes: further calls, on which a submission must behave like a mistake to be given its hint."""

import json
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import accumulate
from random import Random
from typing import Any, TypeVar

from grader.checks.context import student_code_of
from grader.checks.doctests.probes import example_calls
from grader.checks.programs.kind import program_session
from grader.checks.programs.probes import fresh_run_probes, run_answer, run_examples
from grader.checks.variations import Inputs, Variations
from grader.engine.loaded import LoadedExercise
from grader.engine.scoring import Scores
from grader.errors import GradeError, retry_once
from grader.exercise import Case, Limits, ProbeHash
from grader.sandbox.children import Children
from grader.sandbox.faults import Fault
from grader.sandbox.loading import SkippedStatement
from grader.sandbox.protocol import PROGRAM
from grader.sandbox.session import Session
from grader.storage import digest
from grader.submission import Submission
from grader.submission.reading import read_submission
from grader.values import wire
from grader.values.hashes import content_hash, value_hash

T = TypeVar("T")
Probe = str  # in JSON: a call's `[args, kwargs]`, flattened, or a program's `[args, stdin, files]`

NO_PROBE_HASH = ProbeHash(0, "")

_MAX_DRAWS = 1000
_MAX_PROBES = 120  # of one function
_MAX_CHARACTERS = 60_000  # of all those together
_MAX_CASE_CHARACTERS = 4000  # a larger case is not varied
_REACH = 100  # of numbers, where the cases' own range gives too few variations
_RAISED = "raised"


@dataclass(frozen=True)
class _Trial:
    answers: list[str]  # a hash for each probe, up to the first that ended in a fault
    maybe_machine_fault: bool = False


class Prober:
    """Makes an exercise's probes when they are first needed, and tries programs on them."""

    def __init__(self, setting: LoadedExercise) -> None:
        self._setting, self._exercise = setting, setting.exercise
        self._probes: dict[str, list[Probe]] = {}

    def probes(self, function: str) -> list[Probe]:
        """A students' copy has been told them."""
        exercise = self._exercise
        if not exercise.mistakes:
            return exercise.release.probes.get(function, []) if exercise.release else []
        return self._own_probes(function)

    def unlike_the_reference(self, wrong: Submission, function: str, limits: Limits) -> list[Probe]:
        """The probes on which it gives another answer, and the first on which it gives none."""
        assert self._setting.reference
        probes = self._own_probes(function)
        wanted = self._authors_answers(self._setting.reference, function, probes)
        given = [*self._try(wrong, function, probes, limits=limits).answers, None]
        rows = zip(probes, wanted, given, strict=False)
        return [probe for probe, ours, theirs in rows if ours != theirs]

    def _own_probes(self, function: str) -> list[Probe]:
        if function not in self._probes:
            self._probes[function] = self._with_one_answer(function, self._draw(function))
        return self._probes[function]

    def probe_hash(self, mistake: Submission, function: str) -> ProbeHash:
        return _imprint_of(self._authors_answers(mistake, function, self.probes(function)))

    def imprint_of_student(
        self, submission: Submission, run: Scores, function: str, count: int
    ) -> ProbeHash:
        """On the first `count` probes, which are those that a mistake got through."""
        probes = self.probes(function)[:count]
        if run.children:
            trial = self._try_in(run.children, submission, function, probes)
        else:
            trial = self._try(submission, function, probes, run.inspection.skipped_statements)
        return _imprint_of(trial.answers)

    def _draw(self, function: str) -> list[Probe]:
        """Variations of the visible cases or examples, which say nothing of the hidden ones.

        None is a case's input. Nor does an absence point to one: the seed is a secret, and half
        of the variations are left out anyway.
        """
        exercise = self._exercise
        secret = exercise.reference or exercise.mistakes[0]
        seed = secret.read_bytes() if secret.is_file() else read_submission(exercise, secret).key
        random = Random(digest(seed, function))
        if function == PROGRAM:
            drawn = _variations(run_examples(exercise), random)
            runs = fresh_run_probes(exercise, list(drawn.values()))
            return _within_room(_half_of(runs, random))
        cases = [case for case in exercise.cases if case.function == function]
        calls = [call for call in example_calls(exercise) if call.function == function]
        examples = [case for case in cases if _can_be_varied(case)]
        examples = examples or [call for call in calls if _can_be_varied(call)]
        drawn = _variations([case.entry.input for case in examples], random)
        # A doctest gives its arguments by position, and a case by name.
        taken = {content_hash(case.entry.input) for case in cases}
        taken_args = {content_hash(case.args) for case in (*cases, *calls)} if calls else set()
        fresh = [
            inputs
            for key, inputs in drawn.items()
            if key not in taken and content_hash(tuple(inputs.values())) not in taken_args
        ]
        probes = []
        for inputs in _half_of(fresh, random):
            like = next(case for case in examples if case.entry.input.keys() == inputs.keys())
            probes.append(_probe(like, inputs))
        return _within_room(probes)

    def _with_one_answer(self, function: str, probes: list[Probe]) -> list[Probe]:
        """Where right answers raise or disagree, the task may not say what should happen."""
        exercise = self._exercise
        paths = [path for path in (exercise.reference, *exercise.accepted) if path]
        solutions = [read_submission(exercise, path) for path in paths]
        columns = [self._authors_answers(each, function, probes) for each in solutions]
        rows = zip(probes, *columns, strict=False)
        return [probe for probe, *given in rows if len(set(given)) <= 1 and _RAISED not in given]

    def _authors_answers(
        self, program: Submission, function: str, probes: list[Probe]
    ) -> list[str]:
        setting = self._setting
        key = setting.fingerprint.key(
            "probes", program.key, function, probes, self._is_unordered(function)
        )
        if (answers := setting.cache.recall(key, list[str])) is not None:
            return answers
        trial = self._try(program, function, probes)
        if probes and not trial.maybe_machine_fault:
            setting.cache.keep(key, trial.answers)
        return trial.answers

    def _try(
        self,
        submission: Submission,
        function: str,
        probes: list[Probe],
        skipped_statements: Sequence[SkippedStatement] = (),
        limits: Limits | None = None,
    ) -> _Trial:
        """In one child, under the limits of one check. So a loop is waited for only once."""
        setting = self._setting
        program = student_code_of(self._exercise, submission, limits)
        children = Children(setting.sandbox.children, program)
        children.loader.skip(list(skipped_statements))
        with closing(children):
            return self._try_in(children, submission, function, probes)

    def _try_in(
        self, children: Children, submission: Submission, function: str, probes: list[Probe]
    ) -> _Trial:
        def attempt() -> _Trial:
            answers, context = [], self._setting.context(submission, children)
            with program_session(context) if function == PROGRAM else context.session() as session:
                for probe in probes:
                    try:
                        answers.append(self._answer(session, function, probe))
                    except Fault as fault:
                        return _Trial(answers, fault.maybe_machine_fault)
            return _Trial(answers)

        return retry_once(attempt, lambda trial: trial.maybe_machine_fault)

    def _answer(self, session: Session, function: str, probe: Probe) -> str:
        """Students' copies store a hash of these, so they must not change."""
        if function == PROGRAM:
            return run_answer(self._exercise, session, probe) or _RAISED
        args, kwargs = wire.revive(json.loads(probe))
        session.changed_argument = False
        try:
            value = session.look_up(function)(*args, **kwargs)
        except GradeError:
            raise
        except (Exception, SystemExit):
            return _RAISED
        if session.changed_argument and self._exercise.settings.keep_arguments:
            return "changed"
        try:
            value = _without_noise(wire.copy(value))
        except wire.WireError:
            return "object"
        if isinstance(value, list | tuple) and self._is_unordered(function):
            return digest(sorted(map(value_hash, value)))
        return value_hash(value)

    def _is_unordered(self, function: str) -> bool:
        visible = (case for case in self._exercise.cases if not case.hidden)
        return any(case.entry.any_order for case in visible if case.function == function)


def _can_be_varied(case: Case) -> bool:
    """With a `compare`, results that differ may mean the same."""
    entry = case.entry
    if case.hidden or entry.raises or entry.compare or not entry.input:
        return False
    if wire.libraries_in(wire.flatten(entry.input)):
        return False  # a students' copy would store it, and may have other versions of them
    return len(_probe(case, entry.input)) <= _MAX_CASE_CHARACTERS


def _half_of(items: list[T], random: Random) -> list[T]:
    return random.sample(items, min(len(items) // 2, _MAX_PROBES))


def _within_room(probes: list[Probe]) -> list[Probe]:
    totals = accumulate(map(len, probes))
    return [probe for probe, total in zip(probes, totals, strict=True) if total <= _MAX_CHARACTERS]


def _variations(examples: list[Inputs], random: Random) -> dict[str, Inputs]:
    if not examples:
        return {}
    drawn = _draws(Variations(examples, random, reach=0))
    if len(drawn) < _MAX_PROBES // 2:
        drawn |= _draws(Variations(examples, random, _REACH))
    return drawn


def _draws(variations: Variations) -> dict[str, Inputs]:
    drawn: dict[str, Inputs] = {}
    for _ in range(_MAX_DRAWS):
        inputs = variations.draw()
        drawn[content_hash(inputs)] = inputs
        if len(drawn) == 2 * _MAX_PROBES:
            break
    return drawn


def _probe(like: Case, inputs: Inputs) -> Probe:
    args = [inputs[name] for name in like.positional]
    kwargs = {name: inputs[name] for name in like.kwargs}
    return json.dumps(wire.flatten([args, kwargs]), separators=(",", ":"))


def _imprint_of(answers: list[str]) -> ProbeHash:
    """Twelve bits for all the answers: enough to tell programs apart, too few to read one from."""
    return ProbeHash(len(answers), digest(answers)[:3])


def _without_noise(value: Any) -> Any:
    """`value_hash` keeps nine digits, and so would tell 0 from the 1e-17 of another formula."""
    if isinstance(value, float):
        return round(value, 12)
    if isinstance(value, dict):
        return {key: _without_noise(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(_without_noise, value))
    return value
