"""Putting probes to a submission, a mistake and the reference. `checks/probes.py` makes them."""

from contextlib import closing
from dataclasses import dataclass
from functools import cache
from random import Random

from grader.checks.context import student_code_of
from grader.checks.probes import RAISED, CallProbes, Probe, Probes
from grader.checks.registry import kinds_in
from grader.engine.loaded import LoadedExercise
from grader.engine.open_submission import OpenSubmission
from grader.engine.processes import FreshProcesses
from grader.errors import retry_once
from grader.exercise import Limits, ProbeHash
from grader.sandbox.children import Children
from grader.sandbox.faults import Fault
from grader.storage import digest
from grader.submission import Submission
from grader.submission.reading import read_submission

NO_PROBE_HASH = ProbeHash(0, "")


@dataclass(frozen=True)
class _Answers:
    hashes: list[str]  # one for each probe, up to the first that ended in a fault
    maybe_machine_fault: bool = False


class Prober:
    """Draws an exercise's probes when they are first needed, and puts them to code.

    A `subject` is a function's name, or whatever else a kind of check has probes for.
    """

    def __init__(self, loaded: LoadedExercise) -> None:
        self._loaded, self._exercise = loaded, loaded.exercise
        self._drawn: dict[str, list[Probe]] = {}
        self._probes_of = cache(self._find_probes)

    def probes(self, subject: str) -> list[Probe]:
        """Return a subject's probe inputs. A students' copy reads them from `.release.json`."""
        exercise = self._exercise
        if not exercise.mistakes:
            return exercise.release.probes.get(subject, []) if exercise.release else []
        return self._own_probes(subject)

    def hash_of_mistake(self, mistake: Submission, subject: str) -> ProbeHash:
        """Return one hash of a known mistake's answers to the subject's probes."""
        return _hash_of(self._authors_answers(mistake, subject, self.probes(subject)))

    def hash_of_student(self, opened: OpenSubmission, subject: str, count: int) -> ProbeHash:
        """Return the same for a student, on the first `count` probes: those a mistake got past."""
        submission, probes = opened.submission, self.probes(subject)[:count]
        if self._loaded.runs_once(submission):
            answers = self._ask_in(opened.processes.children, submission, subject, probes)
        else:
            with FreshProcesses.beside(opened.processes) as own:
                own.children.is_for_hidden = True  # nobody is shown what comes of a probe
                answers = self._ask_in(own.children, submission, subject, probes)
        return _hash_of(answers.hashes)

    def unlike_the_reference(self, wrong: Submission, subject: str, limits: Limits) -> list[Probe]:
        """Return the probes on which it gives another answer, and the first that gets none."""
        assert self._loaded.reference
        probes = self._own_probes(subject)
        wanted = self._authors_answers(self._loaded.reference, subject, probes)
        given = [*self._ask(wrong, subject, probes, limits).hashes, None]
        rows = zip(probes, wanted, given, strict=False)
        return [probe for probe, ours, theirs in rows if ours != theirs]

    def _find_probes(self, subject: str) -> Probes:
        exercise, kinds = self._exercise, kinds_in(self._exercise)
        for kind in kinds:
            if probes := kind.probes(exercise, subject):
                return probes
        calls = [call for kind in kinds for call in kind.example_calls(exercise)]
        return CallProbes(exercise, subject, calls)

    def _own_probes(self, subject: str) -> list[Probe]:
        if subject not in self._drawn:
            exercise = self._exercise
            path = exercise.reference or exercise.mistakes[0]
            secret = path.read_bytes() if path.is_file() else read_submission(exercise, path).key
            drawn = self._probes_of(subject).draw(Random(digest(secret, subject)))
            self._drawn[subject] = self._with_one_answer(subject, drawn)
        return self._drawn[subject]

    def _with_one_answer(self, subject: str, probes: list[Probe]) -> list[Probe]:
        """Drop the probes on which right answers raise or disagree: the task may not cover them."""
        exercise = self._exercise
        paths = [path for path in (exercise.reference, *exercise.accepted) if path]
        solutions = [read_submission(exercise, path) for path in paths]
        columns = [self._authors_answers(each, subject, probes) for each in solutions]
        rows = zip(probes, *columns, strict=False)
        return [probe for probe, *given in rows if len(set(given)) <= 1 and RAISED not in given]

    def _authors_answers(self, code: Submission, subject: str, probes: list[Probe]) -> list[str]:
        loaded, rules = self._loaded, self._probes_of(subject).rules
        key = loaded.fingerprint.key("probes", code.key, subject, probes, rules)
        if (kept := loaded.cache.recall(key, list[str])) is not None:
            return kept
        answers = self._ask(code, subject, probes)
        if probes and not answers.maybe_machine_fault:
            loaded.cache.keep(key, answers.hashes)
        return answers.hashes

    def _ask(
        self,
        submission: Submission,
        subject: str,
        probes: list[Probe],
        limits: Limits | None = None,
    ) -> _Answers:
        """Put all the probes to one new child, under one check's limits: a loop costs one wait."""
        student_code = student_code_of(self._exercise, submission, limits)
        with closing(Children(self._loaded.sandbox.children, student_code)) as children:
            children.loader.skip([])
            return self._ask_in(children, submission, subject, probes)

    def _ask_in(
        self, children: Children, submission: Submission, subject: str, probes: list[Probe]
    ) -> _Answers:
        how = self._probes_of(subject)

        def attempt() -> _Answers:
            hashes = []
            with how.session(self._loaded.context(submission, children)) as session:
                for probe in probes:
                    try:
                        hashes.append(how.answer(session, probe))
                    except Fault as fault:
                        return _Answers(hashes, fault.maybe_machine_fault)
            return _Answers(hashes)

        return retry_once(attempt, lambda answers: answers.maybe_machine_fault)


def _hash_of(answers: list[str]) -> ProbeHash:
    """Hash the answers into twelve bits: enough to tell code apart, too few to read one from."""
    return ProbeHash(len(answers), digest(answers)[:3])
