"""Running a class's work in worker processes, confined as when it is graded."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from grader.authoring.add_case import try_check
from grader.authoring.inputs.pool import Answers, differences
from grader.authoring.inputs.subjects import Trial
from grader.authoring.inputs.trials import Likeness, TrialReply, TrialRunner
from grader.checks import Check
from grader.course import load_exercise
from grader.engine.grader import Grader
from grader.engine.scoring import ScoreOptions
from grader.errors import ExerciseError, NotRun, UsageError
from grader.exercise import Exercise, layout
from grader.local import confining_launcher, open_grader, policy_for
from grader.sandbox.exposure import exposed_secrets
from grader.submission import Submission
from grader.workers import Progress, WorkerPool, usable_cores, wait_for


@dataclass(frozen=True)
class Classwork:
    """What a class handed in, and how it is to be run."""

    submissions: Mapping[str, Submission]  # by student
    source: Path  # the download, which their code must not read
    unreadable: int = 0  # students with no work to run
    jobs: int | None = None
    allow_unconfined: bool = False


@contextmanager
def confined_grader(exercise: Exercise, source: Path, allow_unconfined: bool) -> Iterator[Grader]:
    """Open a grader for students' code. Raise a UsageError if that could read the answers."""
    policy = policy_for(exercise, [source])
    launcher = None if allow_unconfined else confining_launcher(policy)
    with open_grader(exercise, policy, launcher=launcher) as grader:
        secrets = [] if allow_unconfined else [*layout.secrets(exercise), source]
        if secrets and (exposed := exposed_secrets(grader.sandbox.children, secrets)):
            raise UsageError(
                f"Students' code could read {exposed[0]}. `grade doctor` says how to mend that. "
                "To run code that you trust, pass --allow-unconfined."
            )
        yield grader


class ClassWorkers:
    """Asks one question of many students' work. Identical work is run once."""

    def __init__(self, pool: WorkerPool, work: Classwork, progress: Progress) -> None:
        self._pool, self._work, self._progress = pool, work, progress

    def differences_if_passing(self) -> dict[str, Answers]:
        """Return where each student who passes every check differs from the reference."""
        found = self._ask(_differences_if_passing, list(self._work.submissions))
        return {name: replies for name, replies in found.items() if replies is not None}

    def differences(self, students: list[str], answers: Answers) -> dict[str, Answers]:
        return self._ask(partial(_differences, answers), students if answers else [])

    def failures(self, students: list[str], checks: dict[Trial, Check]) -> dict[str, Answers]:
        """Return the trials whose real checks each student fails, with the failure's message."""
        return self._ask(partial(_failures, checks), students)

    def _ask(self, question: Callable[..., Any], students: list[str]) -> dict[str, Any]:
        submissions = self._work.submissions
        distinct = {submissions[name].key: submissions[name] for name in students}
        futures = {key: self._pool.submit(question, each) for key, each in distinct.items()}
        wait_for(futures.values(), self._progress)
        return {name: futures[submissions[name].key].result() for name in students}


@contextmanager
def class_workers(
    exercise: Exercise,
    work: Classwork,
    answers: Answers,
    likenesses: dict[str, Likeness],
    progress: Progress,
) -> Iterator[ClassWorkers]:
    """Start workers that know the reference's answers. Students' processes get only the inputs."""
    bare = {Trial(trial.function, trial.text): reply for trial, reply in answers.items()}
    start = partial(_start, exercise.folder, work.source, work.allow_unconfined, bare, likenesses)
    size = min(work.jobs or len(usable_cores()), len(work.submissions))
    with closing(WorkerPool(start, size)) as pool:
        yield ClassWorkers(pool, work, progress)


@dataclass(frozen=True)
class _Worker:
    grader: Grader
    answers: Answers
    likenesses: dict[str, Likeness]


@contextmanager
def _start(
    folder: Path,
    source: Path,
    allow_unconfined: bool,
    answers: Answers,
    likenesses: dict[str, Likeness],
    _scratch: Path,
) -> Iterator[Callable[..., Any]]:
    with confined_grader(load_exercise(folder), source, allow_unconfined) as grader:
        grader.warm_up()
        worker = _Worker(grader, answers, likenesses)
        yield lambda question, submission: question(worker, submission)


def _differences_if_passing(worker: _Worker, submission: Submission) -> Answers | None:
    options = ScoreOptions(
        checks=worker.grader.code_checks, until_failure=True, blame_exercise=False
    )
    try:
        if any(outcome.failed for _, outcome in worker.grader.score(submission, options).results):
            return None
        return _differences(worker.answers, worker, submission)
    except (ExerciseError, NotRun):  # in a class, this work gets no score
        return None


def _differences(answers: Answers, worker: _Worker, submission: Submission) -> Answers:
    with TrialRunner(worker.grader, submission) as runner:
        found = differences(runner, answers, worker.likenesses)
    return {trial: reply._replace(text=reply.text[:200]) for trial, reply in found.items()}


def _failures(checks: dict[Trial, Check], worker: _Worker, submission: Submission) -> Answers:
    return failed_checks(worker.grader, checks, submission)


def failed_checks(grader: Grader, checks: dict[Trial, Check], submission: Submission) -> Answers:
    """Return the trials whose checks a submission fails, each run as it would be in grading."""
    outcomes = {trial: try_check(grader, check, submission) for trial, check in checks.items()}
    return {
        trial: TrialReply("fault", each.message) for trial, each in outcomes.items() if each.failed
    }
