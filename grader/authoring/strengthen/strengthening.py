"""Finding what an exercise's checks let through, and the cases that would stop it."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TypeVar

from grader.authoring.add_case import append_cases
from grader.authoring.inputs.cases import FROM_REFERENCE, DraftCase
from grader.authoring.inputs.pool import Answers, InputPool, RightAnswers, differences
from grader.authoring.inputs.subjects import Trial, subjects_of
from grader.authoring.inputs.trials import TrialRunner
from grader.authoring.strengthen import property_file
from grader.authoring.strengthen.classwork import (
    Classwork,
    ClassWorkers,
    class_workers,
    confined_grader,
    failed_checks,
)
from grader.authoring.strengthen.covering import Catches, by_trial, fewest, likenesses_of, shrunk
from grader.authoring.strengthen.disputes import Dispute, Jury
from grader.authoring.verify.mutants_file import read_mutants_file
from grader.authoring.verify.mutation import surviving_mutants
from grader.checks import Check
from grader.checks.adding import numbered_name
from grader.engine.grader import Grader
from grader.errors import UsageError
from grader.exercise import Exercise, layout
from grader.local import open_grader
from grader.storage import write_whole
from grader.submission import Submission
from grader.submission.reading import read_submission
from grader.text import count, read_utf8
from grader.workers import Progress

T = TypeVar("T")

_SERIES_FOR_A_CLASS = 4
_WITH_OWN_COMPARISON = 40  # inputs, since each takes a real check to judge


@dataclass(frozen=True)
class Proposal:
    """A case that the exercise lacks, and the wrong answers that fail it."""

    case: DraftCase
    catches: set[str]
    novelty: str = ""  # what it has that no case had, if only the class vouches for that


@dataclass(kw_only=True)
class Strengthening:
    """All that `grade strengthen` found."""

    exercise: Exercise
    pools: list[InputPool]
    noun: str  # for what the proposals catch
    tried: int = 0
    passing: int = 0  # of those
    proposals: list[Proposal] = field(default_factory=list)
    disputes: list[Dispute] = field(default_factory=list)
    uncaught: list[str] = field(default_factory=list)  # those that no case could be found for
    property_source: str = ""

    def write(self) -> list[str]:
        """Add the cases and the property to the hidden folder, and return the files' names."""
        folder, written = self.exercise.hidden_folder, []
        if self.proposals:
            append_cases(
                folder / layout.CASES, cases_text(self.exercise, self.proposals, self.noun)
            )
            written.append(folder / layout.CASES)
        if self.property_source:
            path = folder / layout.PROPERTIES
            folder.mkdir(parents=True, exist_ok=True)
            old = path.read_bytes() if path.exists() else b""
            new = self.property_source.replace("\n", "\r\n" if b"\r\n" in old else "\n")
            write_whole(path.resolve(), old + new.encode())
            written.append(path)
        return [self.exercise.shown(path) for path in written]


def strengthen(exercise: Exercise, work: Classwork | None, progress: Progress) -> Strengthening:
    """Find the cases that expose a class's wrong work or, with no class, the surviving mutants."""
    if not exercise.reference:
        raise UsageError(f"Write a right answer in solutions/{exercise.name}/reference.py first.")
    if not (subjects := subjects_of(exercise)):
        raise UsageError(
            f"{exercise.name} has no cases whose input can be varied. Add a few with `input` and "
            "`expect`, or with `stdin` and `prints`."
        )
    opening = work and confined_grader(exercise, work.source, work.allow_unconfined)
    with opening or open_grader(exercise) as grader, RightAnswers(grader) as right:
        grader.refuse_broken()
        pools: list[InputPool] = []
        for subject in subjects:
            progress(len(pools), len(subjects))
            pools.append(right.pool_for(subject, _SERIES_FOR_A_CLASS if work else 2))
        if work:
            return _ClassSearch(grader, pools, work).run(progress)
        return _without_a_class(grader, pools, progress)


def _without_a_class(grader: Grader, pools: list[InputPool], progress: Progress) -> Strengthening:
    exercise = grader.exercise
    excused = read_mutants_file(exercise)
    mutants = [] if excused.skip else _with_progress(surviving_mutants(grader), progress)
    wrong = {each.name: code for each, code in mutants if code and each.name not in excused.reasons}
    proposals = cases_against(grader, pools, wrong, progress)
    path = exercise.hidden_folder / layout.PROPERTIES
    written = read_utf8(path, "replace") if path.is_file() else ""
    lacking = [
        p for p in pools if property_file.can_have_a_property(p) and not _is_held(p, written)
    ]
    return Strengthening(
        exercise=exercise,
        pools=pools,
        noun="mutant",
        tried=len(mutants),
        passing=len(wrong),
        proposals=proposals,
        uncaught=sorted(set(wrong).difference(*(each.catches for each in proposals))),
        property_source=property_file.property_source(lacking, not written) if lacking else "",
    )


def _is_held(pool: InputPool, properties: str) -> bool:
    """Return whether hidden properties compare a subject with the reference, or have our names."""
    call = "reference_program" if pool.subject.lines else rf"reference\.{pool.subject.name}"
    ours = f"{property_file.test_name(pool)}|{pool.fair.space.function_name}"
    return bool(re.search(rf"\b({call}|{ours})\b", properties))


def _with_progress(steps: Iterator[T], progress: Progress) -> list[T]:
    done: list[T] = []
    for step in steps:
        done.append(step)
        progress(len(done), len(done) + 1)
    return done


def cases_against(
    grader: Grader, pools: Sequence[InputPool], wrong: Mapping[str, Submission], progress: Progress
) -> list[Proposal]:
    """Return few and small cases that the author's own wrong answers fail."""
    answers = {trial: reply for pool in pools for trial, reply in pool.answers.items()}

    def search(among: Answers) -> Catches:
        found: dict[str, Answers] = {}
        for name, submission in wrong.items() if among else ():
            progress(len(found), len(wrong))
            with TrialRunner(grader, submission) as runner:
                found[name] = differences(runner, among, likenesses_of(pools))
        return by_trial(found)

    def confirm(checks: dict[Trial, Check]) -> Catches:
        return by_trial({name: failed_checks(grader, checks, wrong[name]) for name in wrong})

    catches = search(answers)
    smaller = shrunk(grader, pools, catches, wrong)
    return _confirmed(grader, pools, answers | smaller, catches | search(smaller), confirm)


def _confirmed(
    grader: Grader,
    pools: Sequence[InputPool],
    answers: Answers,
    catches: Catches,
    confirm: Callable[[dict[Trial, Check]], Catches],
) -> list[Proposal]:
    """Choose the cases, and keep those that right answers pass and wrong ones really fail."""
    cases = _drafts(grader, pools, answers, _candidates(pools, catches))
    real = confirm(_checks_that_pass(grader, cases))
    return [Proposal(cases[trial], real[trial]) for trial in fewest(real)]


def _candidates(pools: Sequence[InputPool], catches: Catches) -> list[Trial]:
    """Return the inputs to confirm: more of them where a difference may be one that is allowed."""
    lenient = {pool.subject.name for pool in pools if property_file.has_own_rules(pool)}
    unsure = sorted((t for t in catches if t.function in lenient), key=lambda trial: trial.size)
    sure = fewest({trial: catches[trial] for trial in catches if trial.function not in lenient})
    return sure + unsure[:: max(len(unsure) // _WITH_OWN_COMPARISON, 1)]


def _drafts(
    grader: Grader, pools: Sequence[InputPool], answers: Answers, trials: list[Trial]
) -> dict[Trial, DraftCase]:
    fair = {pool.subject.name: pool.fair for pool in pools}
    whole = {trial: trial for trial in answers}  # a worker's copies lack their arguments
    return {t: DraftCase(grader.exercise, fair[t.function], whole[t], answers[t]) for t in trials}


def _checks_that_pass(grader: Grader, cases: dict[Trial, DraftCase]) -> dict[Trial, Check]:
    """Return the checks of those cases that the reference and the accepted answers pass."""
    exercise, checks = grader.exercise, {}
    for trial, case in cases.items():
        with suppress(UsageError):  # no case can hold it
            checks[trial] = case.check()
    for path in [exercise.reference, *exercise.accepted]:
        failed = failed_checks(grader, checks, read_submission(exercise, path))
        checks = {trial: check for trial, check in checks.items() if trial not in failed}
    return checks


class _ClassSearch:
    """Finds the students who pass every check and yet differ from the reference."""

    def __init__(self, grader: Grader, pools: list[InputPool], work: Classwork) -> None:
        self._grader, self._pools, self._work = grader, pools, work
        self._fair = {trial: reply for pool in pools for trial, reply in pool.answers.items()}
        self._doubtful = [kind for pool in pools for kind in pool.wider()]
        self._unsettled = {t: reply for pool in pools for t, reply in pool.unsettled.items()}
        self._answers = self._fair | self._unsettled
        for _, answers in self._doubtful:
            self._answers |= answers

    def run(self, progress: Progress) -> Strengthening:
        grader, pools, work = self._grader, self._pools, self._work
        likenesses = likenesses_of(pools)
        with class_workers(grader.exercise, work, self._answers, likenesses, progress) as workers:
            found = self._judged(workers, workers.differences_if_passing())
            smaller = shrunk(grader, pools, self._jury(found).accepted, work.submissions)
            for name, replies in workers.differences(list(found), smaller).items():
                found[name] = found[name] | replies
            self._fair |= smaller
            self._answers |= smaller
            jury = self._jury(found)
            suspects = sorted(set(found) - jury.otherwise_right)

            def confirm(checks: dict[Trial, Check]) -> Catches:
                return by_trial(workers.failures(suspects, checks))

            proposals = _confirmed(grader, pools, self._answers, jury.accepted, confirm)
        novelties = {
            t: label for label, each in self._doubtful for t in each if t not in self._fair
        }
        return Strengthening(
            exercise=grader.exercise,
            pools=pools,
            noun="student",
            tried=len(work.submissions) + work.unreadable,
            passing=len(found),
            proposals=[replace(p, novelty=novelties.get(p.case.trial, "")) for p in proposals],
            disputes=jury.disputes(self._answers),
            uncaught=sorted(set(suspects).difference(*(each.catches for each in proposals))),
        )

    def _judged(self, workers: ClassWorkers, found: dict[str, Answers]) -> dict[str, Answers]:
        """Where the exercise has its own comparison, keep only differences that it refuses."""
        lenient = {pool.subject.name for pool in self._pools if property_file.has_own_rules(pool)}
        if not lenient:
            return found
        trials = [t for t in _candidates(self._pools, by_trial(found)) if t.function in lenient]
        checks = _checks_that_pass(
            self._grader, _drafts(self._grader, self._pools, self._answers, trials)
        )
        failed = workers.failures([name for name in found if found[name]], checks)
        return {
            name: {
                t: r for t, r in replies.items() if t.function not in lenient or t in failed[name]
            }
            for name, replies in found.items()
        }

    def _jury(self, found: dict[str, Answers]) -> Jury:
        jury = Jury(found)
        jury.hear_fair(self._fair)
        for _, answers in self._doubtful:
            jury.hear_doubtful(answers)
        jury.hear_unsettled(self._unsettled)
        return jury


def cases_text(exercise: Exercise, proposals: Sequence[Proposal], noun: str) -> str:
    """Return the proposals as items of cases.yaml. Students see names, so those say nothing."""
    taken = {case.entry.name for case in exercise.cases}
    taken |= {case.entry.name for case in exercise.subject_cases}
    items = []
    for proposal in proposals:
        taken.add(name := numbered_name("Case", len(taken) + 1, taken))
        caught = f" It caught {count(len(proposal.catches), noun)}." * bool(proposal.catches)
        items.append(proposal.case.text(name, FROM_REFERENCE + caught))
    return "\n".join(items)
